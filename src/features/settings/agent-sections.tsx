import { Fragment } from "react";
import type { AgentTokenWithSpend } from "@/protocol/agents";
import { formatSpend, formatUsd } from "@/protocol/format";
import { NameSheet, NAME_SHEET_DEFAULTS } from "@/ui/lazy-sheets";
import { IconButton, Button } from "@/ui/buttons";
import { showSheet } from "@/ui/sheet-host";
import { openPicker } from "@/client/stores/model-picker-store";
import { Loading } from "../layout/loading";
import { removeItem, saveItem } from "@/client/actions/saved-lists";
import { EditableItem, Section } from "@/ui/section";
import { UnconfirmedCredential } from "./unconfirmed-credential";
import { useWorkspace } from "@/client/stores/workspace-store";
import { tokensQuery, updateToken } from "@/client/api/resources/tokens";
import { useApiQuery } from "@/client/sync/query-hooks";
import { NewTokenSheet, TokenSheet } from "./token-sheets";

const describeToken = ({ dailyCapUsd, spentToday, holding }: AgentTokenWithSpend) =>
  (dailyCapUsd === null ? "from the chat's budget" : `${formatSpend(spentToday)} of ${formatUsd(dailyCapUsd)} today`) +
  (holding ? " · held" : "");

export function AgentSections() {
  const { aliases } = useWorkspace().settings;
  const { data: tokens, errorMessage } = useApiQuery(tokensQuery);

  const pickAliasModel = (inputText: string) => {
    const name = inputText.toLowerCase().replace(/[\s/]+/g, "-");
    const { id = crypto.randomUUID(), modelId } = aliases.find((alias) => alias.name === name) ?? {};
    openPicker({
      title: `The model behind “${name}”`,
      currentId: modelId,
      onPick: (model) => void saveItem("aliases", { id, name, modelId: model.id }, addAlias),
    });
  };
  const addAlias = () =>
    showSheet(NameSheet, {
      ...NAME_SHEET_DEFAULTS,
      title: "A new alias, such as haiku",
      action: "Pick its model",
      onSave: pickAliasModel,
    });

  return (
    <>
      <Section title="Aliases" note="A short name for a model, in the model browser and for agents.">
        {aliases.map(({ id, name, modelId }) => (
          <div key={id} className="row">
            <div className="stack grow">
              <EditableItem name={name} detail={modelId} onClick={() => pickAliasModel(name)} />
            </div>
            <IconButton
              icon="trash"
              label={`Remove the alias ${name}`}
              onClick={() => void removeItem("aliases", id)}
            />
          </div>
        ))}
        <Button onClick={addAlias}>Add an alias</Button>
      </Section>
      <Section
        title="Agent tokens"
        note="Each lets a coding agent use your models. “spchat run claude” on this server makes its own."
      >
        {!tokens && <Loading error={errorMessage} />}
        {tokens?.map((token) => (
          <Fragment key={token.id}>
            <EditableItem
              name={token.name}
              detail={describeToken(token)}
              onClick={() => showSheet(TokenSheet, { token })}
            />
            {!token.confirmed && (
              <UnconfirmedCredential name={token.name} onConfirm={() => updateToken(token.id, { confirmed: true })} />
            )}
          </Fragment>
        ))}
        <Button onClick={() => showSheet(NewTokenSheet, {})}>Create a token</Button>
      </Section>
    </>
  );
}
