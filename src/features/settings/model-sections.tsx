import { Alert } from "@/ui/indicators";
import { Button, Toggle } from "@/ui/buttons";
import { DescriptionList } from "@/ui/description-list";
import { formatDateTime } from "@/ui/date-format";
import { useModels } from "@/client/stores/model-store";
import { useWorkspace } from "@/client/stores/workspace-store";
import { saveSettings, syncCatalog } from "@/client/actions/workspace-actions";
import { ModelSetting } from "./model-setting";
import { Section } from "@/ui/section";
import { useApiMutation } from "@/client/sync/query-hooks";

export function ModelSections() {
  const { settings, catalog } = useWorkspace();
  const modelCount = useModels((modelState) => modelState.catalog?.length);
  const { mutate: refreshCatalog, isPending: isSyncing } = useApiMutation(syncCatalog);
  return (
    <>
      <Section title="Models">
        <ModelSetting
          modelId={settings.defaultModelId}
          onChange={(defaultModelId) => void saveSettings({ defaultModelId })}
          name="Default"
          placeholder="The last one used"
        />
        <DescriptionList
          items={[
            ["In the catalog", modelCount],
            ["Last refreshed", catalog.syncedAt ? formatDateTime(catalog.syncedAt) : "never"],
          ]}
        />
        {catalog.failure && <Alert>The last refresh failed. {catalog.failure}</Alert>}
        <Button disabled={isSyncing} onClick={() => refreshCatalog()}>
          {isSyncing ? "Refreshing…" : "Refresh the catalog"}
        </Button>
      </Section>
      <Section title="Written automatically" note="Both are billed, and show in Usage.">
        <div className="row">
          <Toggle
            className="grow"
            isPressed={settings.autoTitles}
            onChange={(autoTitles) => void saveSettings({ autoTitles })}
          >
            Titles
          </Toggle>
          <Toggle
            className="grow"
            isPressed={settings.autoSummaries}
            onChange={(autoSummaries) => void saveSettings({ autoSummaries })}
          >
            Summaries
          </Toggle>
        </div>
        <ModelSetting
          modelId={settings.helperModelId}
          onChange={(helperModelId) => void saveSettings({ helperModelId })}
          name="Written by"
          placeholder="The same model"
        />
      </Section>
    </>
  );
}
