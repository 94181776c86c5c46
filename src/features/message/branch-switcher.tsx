import { Icon } from "@/ui/icon";
import styles from "./message.module.css";

// At most 3 branch buttons fit beside the message actions in the narrowest viewport.
const MAX_BRANCH_BUTTONS = 3;

/** Segmented control that selects among a message's siblings. */
export function BranchSwitcher({
  siblingIds,
  currentId,
  onSwitch,
}: {
  siblingIds: string[];
  currentId: string;
  onSwitch: (id: string) => void;
}) {
  const currentIndex = siblingIds.indexOf(currentId);
  const renderStepButton = (label: string, icon: "chevronLeft" | "chevronRight", id: string | undefined) => (
    <button type="button" aria-label={label} disabled={!id} onClick={() => id && onSwitch(id)}>
      <Icon name={icon} />
    </button>
  );
  return (
    <div role="group" aria-label="Branches" className={`mono ${styles.branches}`}>
      {siblingIds.length <= MAX_BRANCH_BUTTONS ? (
        siblingIds.map((id, siblingIndex) => (
          <button
            key={id}
            type="button"
            aria-label={`Branch ${siblingIndex + 1}`}
            aria-pressed={id === currentId}
            onClick={() => id !== currentId && onSwitch(id)}
          >
            <span>{siblingIndex + 1}</span>
          </button>
        ))
      ) : (
        <>
          {renderStepButton("Previous branch", "chevronLeft", siblingIds[currentIndex - 1])}
          <span>{`${currentIndex + 1}/${siblingIds.length}`}</span>
          {renderStepButton("Next branch", "chevronRight", siblingIds[currentIndex + 1])}
        </>
      )}
    </div>
  );
}
