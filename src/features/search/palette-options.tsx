import type { ReactNode } from "react";
import type { Conversation } from "@/protocol/conversation";
import { formatPrices } from "@/protocol/format";
import { parseProviderName, type ModelDefinition, getShortModelName } from "@/protocol/models";
import { HITS_PER_PAGE, type SearchHit, type Snippet } from "@/protocol/search";
import { ROUTES } from "@/protocol/routes";
import { ProviderMonogram } from "@/ui/indicators";
import { navigate } from "@/client/routing/navigation";
import { formatCompactTimestamp } from "@/ui/date-format";
import { selectModel } from "@/client/actions/model-selection";
import { Formula } from "../markdown/formula";
import { formatShortcut, type Command } from "./command";
import { getOpenConversationId } from "@/client/routing/routes";
import { openSearchHit } from "@/client/actions/open-search-hit";
import styles from "./palette.module.css";

export interface PaletteOption {
  key: string;
  content: ReactNode;
  run: () => void;
  keepsPaletteOpen?: boolean;
  /** True for a server search result, which may still belong to the previous query. */
  isSearchHit?: boolean;
  /** True if the option is grouped under the preceding option. */
  isContinuation?: boolean;
}

const renderSnippet = (snippet: Snippet) =>
  snippet.map(({ text, match, formula }, index) => {
    const content = formula ? <Formula key={index} tex={text} display={false} /> : text;
    return match ? <mark key={index}>{content}</mark> : content;
  });

function OptionRow({ icon, detail, children }: { icon?: ReactNode; detail: ReactNode; children: ReactNode }) {
  return (
    <span className="row">
      {icon}
      <bdi className="grow truncate">{children}</bdi>
      <span className="mono small muted">{detail}</span>
    </span>
  );
}

function Excerpt({ hit: { source, modelName, createdAt, snippet } }: { hit: SearchHit }) {
  const author = modelName
    ? getShortModelName({ name: modelName, provider: parseProviderName(modelName) })
    : source === "user" && "you";
  return (
    <span className={styles.excerpt}>
      <span className="mono small muted truncate">
        {[author, formatCompactTimestamp(createdAt)].filter(Boolean).join(" · ")}
      </span>
      <span dir="auto" className={`note ${styles.snippet}`}>
        {renderSnippet(snippet)}
      </span>
    </span>
  );
}

/** Creates the palette option that displays `hit` and opens `target`. */
const createHitOption = (hit: SearchHit, isFirst: boolean, targetHit = hit): PaletteOption => ({
  key: `${hit.source} ${hit.messageId}`,
  run: () => void openSearchHit(targetHit),
  isSearchHit: true,
  isContinuation: !isFirst,
  content: (
    <>
      {isFirst ? (
        <OptionRow
          detail={[hit.archived && "archived", hit.source === "title" && formatCompactTimestamp(hit.createdAt)]
            .filter(Boolean)
            .join(" · ")}
        >
          {hit.source === "title" ? renderSnippet(hit.snippet) : hit.title}
        </OptionRow>
      ) : (
        <bdi className="visually-hidden">{hit.title}</bdi>
      )}
      {hit.source !== "title" && <Excerpt hit={hit} />}
    </>
  ),
});

/** Returns whether the hit is a prompt equal to the conversation title, as a short first prompt is. */
const isPromptEqualToTitle = ({ source, snippet, title }: SearchHit) =>
  source === "user" && snippet.map(({ text }) => text).join("") === title;

/**
 * Creates the options for one conversation's `hits`. A title hit and a prompt equal to the title share one option,
 * which opens that prompt, possibly on another branch.
 */
function createGroupOptions(hits: SearchHit[]): PaletteOption[] {
  const titlePrompt = hits[0]?.source === "title" ? hits.find(isPromptEqualToTitle) : undefined;
  return hits
    .filter((hit) => hit !== titlePrompt)
    .map((hit, index) => createHitOption(hit, index === 0, index === 0 ? titlePrompt : undefined));
}

/**
 * Creates options from `hits`, grouped by conversation at the rank of its best hit. Groups within each page, so that
 * loading more results does not reorder the visible ones.
 */
export function createHitOptions(hits: SearchHit[]): PaletteOption[] {
  const titleCount = hits.filter(({ source }) => source === "title").length;
  const getPageIndex = (index: number) => Math.floor(Math.max(0, index - titleCount) / HITS_PER_PAGE);
  const groups = Map.groupBy(hits, ({ conversationId }, index) => `${getPageIndex(index)} ${conversationId}`);
  return [...groups.values()].flatMap(createGroupOptions);
}

export const createConversationOption = ({ id, title, updatedAt }: Conversation): PaletteOption => ({
  key: id,
  run: () => navigate(ROUTES.conversation.build(id)),
  content: <OptionRow detail={formatCompactTimestamp(updatedAt)}>{title}</OptionRow>,
});

export const createModelOption = (model: ModelDefinition): PaletteOption => ({
  key: model.id,
  run() {
    const conversationId = getOpenConversationId();
    selectModel(conversationId, model.id);
    if (!conversationId) navigate(ROUTES.home.build());
  },
  content: (
    <OptionRow
      icon={<ProviderMonogram name={model.provider ?? model.name} />}
      detail={<span className="cost">{formatPrices(model)}</span>}
    >
      {getShortModelName(model)}
    </OptionRow>
  ),
});

export const createCommandOption = (command: Command): PaletteOption => ({
  key: command.name,
  run: command.run,
  content: <OptionRow detail={command.shortcut && formatShortcut(command.shortcut)}>{command.name}</OptionRow>,
});

export const createLoadMoreOption = (detail: string, loadMoreHits: () => void): PaletteOption => ({
  key: "more",
  run: loadMoreHits,
  keepsPaletteOpen: true,
  content: <OptionRow detail={detail}>More results</OptionRow>,
});
