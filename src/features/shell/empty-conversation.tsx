import { formatPrices, formatTokens } from "@/protocol/format";
import { getShortModelName, getWindowTokens } from "@/protocol/models";
import { MAX_SUGGESTED_MODELS } from "@/protocol/workspace";
import { Icon } from "@/ui/icon";
import { NEW_CONVERSATION_KEY, useDrafts } from "@/client/stores/draft-store";
import { selectModel, openConversationModelPicker } from "@/client/actions/model-selection";
import { useNextRequest } from "@/client/stores/next-request-selectors";
import { ModelCard } from "../models/model-card";
import { listPreferredModels, useWorkspace } from "@/client/stores/workspace-store";
import styles from "./chat-page.module.css";

export function EmptyConversation({ conversationId }: { conversationId: string | null }) {
  const workspace = useWorkspace();
  const selectedModelId = useNextRequest(conversationId).models[0]?.id;
  const isTemporary = useDrafts((drafts) => drafts[conversationId ?? NEW_CONVERSATION_KEY]?.temporary);
  const favoriteModels = listPreferredModels(workspace);
  const recentModels = workspace.marks.flatMap(
    ({ modelId, lastUsedAt }) => (lastUsedAt && workspace.models.find(({ id }) => id === modelId)) || [],
  );
  return (
    <div className={`scroll-y ${styles.centered}`}>
      <div className="stack">
        <h2 className={styles.emptyHeading}>Pick a model and ask something</h2>
        {isTemporary && (
          <p className="note">
            This conversation is in no list, search or backup. It is erased when you go to another, or after a day. Only
            its cost is kept.
          </p>
        )}
        <div className={`inset stack ${styles.modelList}`}>
          {[...new Set([...favoriteModels, ...recentModels])].slice(0, MAX_SUGGESTED_MODELS).map((model) => (
            <button
              key={model.id}
              type="button"
              aria-pressed={model.id === selectedModelId}
              onClick={() => selectModel(conversationId, model.id)}
            >
              <ModelCard providerName={model.provider ?? model.name} id={getShortModelName(model)}>
                <span className="muted">{formatTokens(getWindowTokens(model))}</span>
                <span className="cost grow">{formatPrices(model, "/M")}</span>
                <span className={`indicator ${model.id === selectedModelId ? "active" : ""}`} />
              </ModelCard>
            </button>
          ))}
          <button
            type="button"
            aria-haspopup="dialog"
            className={`row ${styles.browseButton}`}
            onClick={() => openConversationModelPicker(conversationId)}
          >
            <Icon name="search" />
            Browse all models
          </button>
        </div>
        {favoriteModels.length === 0 && <p className="note muted">Models that you star stay here.</p>}
      </div>
    </div>
  );
}
