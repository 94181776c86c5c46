import type { ReactNode } from "react";
import { getBackendPolicy } from "@/protocol/backend-policy";
import { hasLoadedPreset, removePreset } from "@/protocol/options";
import { Icon, type IconName } from "@/ui/icon";
import { changeOptions, transformOptions } from "@/client/actions/change-options";
import styles from "./composer.module.css";
import { NEW_CONVERSATION_KEY, updateDraft, useDrafts, type Draft } from "@/client/stores/draft-store";
import { useNextRequest } from "@/client/stores/next-request-selectors";

function Chip({
  icon,
  label,
  onClear,
  children,
}: {
  icon: IconName;
  label: string;
  onClear: () => void;
  children: ReactNode;
}) {
  return (
    <button type="button" aria-label={label} className={styles.modeChip} onClick={onClear}>
      <span className="raised row mono">
        <Icon name={icon} />
        <span className="truncate">{children}</span>
        <Icon name="close" />
      </span>
    </button>
  );
}

/** Renders a chip for each mode that is enabled for the next prompt. Clicking a chip disables its mode. */
export default function ModeChips({ conversationId }: { conversationId: string | null }) {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const isTemporary = useDrafts((drafts) => drafts[draftKey]?.temporary);
  const { models, options, project } = useNextRequest(conversationId);
  const isSearchUnavailable = models.some(
    ({ definition }) => definition && !getBackendPolicy(definition).allowsWebSearch,
  );
  const createClearHandler = (changes: Partial<Draft>) => () => updateDraft(draftKey, changes);
  return (
    <div role="group" aria-label="Switched on" data-scroll-x className={`row ${styles.modes}`}>
      {!conversationId && isTemporary && (
        <Chip icon="hourglass" label="Turn off Temporary" onClear={createClearHandler({ temporary: undefined })}>
          Temporary
        </Chip>
      )}
      {!conversationId && project && (
        <Chip
          icon="folder"
          label={`Leave the project ${project.name}`}
          onClear={createClearHandler({ projectId: undefined })}
        >
          {project.name}
        </Chip>
      )}
      {hasLoadedPreset(options) && (
        <Chip
          icon="sliders"
          label={`Unload the preset ${options.preset ?? ""}`.trim()}
          onClear={() => transformOptions(conversationId, removePreset)}
        >
          {options.preset ?? "Preset"}
        </Chip>
      )}
      {options.webSearch && (
        <Chip
          icon="globe"
          label="Turn off Web search"
          onClear={() => changeOptions(conversationId, { webSearch: null })}
        >
          {isSearchUnavailable ? "Search needs a hosted model" : "Web search"}
        </Chip>
      )}
    </div>
  );
}
