import { getBackendPolicy } from "@/protocol/backend-policy";
import { formatPerMillion, formatTokens } from "@/protocol/format";
import { getShortModelName, getWindowTokens, type ModelDefinition, type Prices } from "@/protocol/models";
import { CopyButton } from "../sharing/copy-button";
import { ProviderMonogram } from "@/ui/indicators";
import { IconButton, Button, Toggle } from "@/ui/buttons";
import { createLazyComponent } from "@/ui/lazy-loading";
import { DescriptionList } from "@/ui/description-list";
import { formatDate } from "@/ui/date-format";
import { getModelPreferences, useWorkspace } from "@/client/stores/workspace-store";
import { updateModelPreferences, saveSettings } from "@/client/actions/workspace-actions";
import styles from "./model-picker.module.css";

const LazyModelDescription = createLazyComponent(() => import("./model-description"));

const CAPABILITY_LABELS = [
  ["reasoning", "reasoning"],
  ["vision", "vision"],
  ["files", "PDFs"],
  ["imageOutput", "makes images"],
  ["tools", "tools"],
  ["structuredOutput", "structured output"],
] as const;

const renderPricePerMillion = (price: number | undefined) =>
  price !== undefined && <span className="cost">{formatPerMillion(price)} / M</span>;
const renderInputOutputPrices = ({ prompt = 0, completion = 0 }: Prices) => (
  <span className="cost">{`${formatPerMillion(prompt)}·${formatPerMillion(completion)} / M`}</span>
);

function buildPriceItems({ pricing }: ModelDefinition): Parameters<typeof DescriptionList>[0]["items"] {
  const { tiers = [], ...basePrices } = pricing ?? {};
  return [
    ["Input", renderPricePerMillion(basePrices.prompt) || "varies"],
    ["Output", renderPricePerMillion(basePrices.completion) || "varies"],
    ["Cached input", renderPricePerMillion(basePrices.cacheRead || undefined)],
    ...tiers.flatMap(({ abovePromptTokens, prices }): ReturnType<typeof buildPriceItems> =>
      abovePromptTokens
        ? [[`Above ${formatTokens(abovePromptTokens)} input`, renderInputOutputPrices({ ...basePrices, ...prices })]]
        : [],
    ),
    ["By time of day", tiers.some((tier) => tier.utcStart !== undefined || tier.utcDays) && "prices change"],
  ];
}

export function ModelDetail({
  model,
  onPick,
  onBack,
}: {
  model: ModelDefinition;
  onPick: (model: ModelDefinition) => void;
  onBack?: () => void;
}) {
  const workspace = useWorkspace();
  const { favorite, pinned, allowDataCollection } = getModelPreferences(workspace, model.id);
  const { listedAt, expiresOn } = model.metadata;
  return (
    <section aria-label={`About ${getShortModelName(model)}`} className={`stack scroll-y ${styles.detail}`}>
      <div className="row">
        {onBack && (
          <IconButton icon="chevronLeft" label="Back to the list" onClick={onBack} style={{ margin: "0 -8px" }} />
        )}
        <ProviderMonogram name={model.provider ?? model.name} large />
        <div className="grow">
          <h2 className="heading truncate">{getShortModelName(model)}</h2>
          <div className="mono small muted truncate">{model.id}</div>
        </div>
        <CopyButton text={model.id} label="Copy the id" />
      </div>
      <Button primary onClick={() => onPick(model)}>
        Use this model
      </Button>
      <div className={`row ${styles.preferences}`}>
        <Toggle
          isPressed={favorite}
          onChange={(isEnabled) => void updateModelPreferences(model.id, { favorite: isEnabled })}
        >
          Favorite
        </Toggle>
        <Toggle
          isPressed={pinned}
          onChange={(isEnabled) => void updateModelPreferences(model.id, { pinned: isEnabled })}
        >
          Pinned
        </Toggle>
        <Toggle
          isPressed={workspace.settings.defaultModelId === model.id}
          onChange={(isEnabled) => void saveSettings({ defaultModelId: isEnabled ? model.id : null })}
        >
          Default
        </Toggle>
      </div>
      {model.description && <LazyModelDescription markdown={model.description} />}
      <DescriptionList items={buildPriceItems(model)} />
      <DescriptionList
        items={[
          ["Provider", model.provider],
          ["Window", `${getWindowTokens(model).toLocaleString("en")} tokens`],
          ["At some hosts", model.assuredContextLength && `${model.contextLength?.toLocaleString("en")} tokens`],
          ["Longest answer", model.maxOutputTokens && `${model.maxOutputTokens.toLocaleString("en")} tokens`],
          [
            "Abilities",
            CAPABILITY_LABELS.flatMap(([capability, name]) => (model.capabilities[capability] ? name : [])).join(", "),
          ],
          ["Added", listedAt && formatDate(listedAt)],
          ["May be removed after", expiresOn],
        ]}
      />
      {getBackendPolicy(model).hasRouting && (
        <Toggle
          isPressed={allowDataCollection}
          onChange={(isEnabled) => void updateModelPreferences(model.id, { allowDataCollection: isEnabled })}
        >
          Allow hosts that keep prompts
        </Toggle>
      )}
    </section>
  );
}
