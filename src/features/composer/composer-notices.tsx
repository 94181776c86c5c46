import { findNearlyExhaustedCap } from "@/protocol/usage";
import { ROUTES } from "@/protocol/routes";
import { Alert } from "@/ui/indicators";
import { IconButton, Button } from "@/ui/buttons";
import { getLinkProps } from "@/client/routing/navigation";
import { editPrompt } from "../message/open-editor";
import { useRejections } from "@/client/stores/rejection-store";
import { useActivePath } from "@/client/stores/conversation-selectors";
import { BudgetNotice } from "../usage/budget-indicators";
import { useWorkspace } from "@/client/stores/workspace-store";
import styles from "./composer.module.css";
import { NEW_CONVERSATION_KEY } from "@/client/stores/draft-store";
import { selectModel } from "@/client/actions/model-selection";
import { useBudgetNoticeDismissal } from "@/client/stores/dismissed-notices-store";

/** Shows the error that rejected the last prompt or, if there is none, a warning that a budget is nearly spent. */
export default function ComposerNotices({
  conversationId,
  onPickModel,
}: {
  conversationId: string | null;
  onPickModel: () => void;
}) {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const rejection = useRejections((rejections) => rejections[draftKey]);
  const { isDismissed, dismissNotice } = useBudgetNoticeDismissal(findNearlyExhaustedCap(useWorkspace().budget));
  const editedPrompt = useActivePath(conversationId).find(
    (message) => message && message.id === rejection?.editedPromptId,
  );

  if (!rejection)
    return isDismissed ? null : (
      <BudgetNotice>
        <IconButton icon="close" label="Dismiss" onClick={dismissNotice} />
      </BudgetNotice>
    );
  const actions = (
    <span className={`row ${styles.recoveryActions}`}>
      {conversationId && editedPrompt && (
        <Button onClick={() => editPrompt(conversationId, editedPrompt)}>Open the edit</Button>
      )}
      {rejection.models?.slice(0, 2).map(({ id, name }) => (
        <Button key={id} onClick={() => selectModel(conversationId, id)}>
          {name}
        </Button>
      ))}
      {rejection.remedy === "pick-model" && (
        <Button onClick={onPickModel}>{rejection.models?.length ? "Others" : "Pick a model"}</Button>
      )}
      {rejection.remedy === "change-budget" && (
        <a {...getLinkProps(ROUTES.settings.build())} className="raised button">
          Change the budget
        </a>
      )}
      <IconButton icon="close" label="Dismiss" onClick={() => useRejections.setState({ [draftKey]: undefined })} />
    </span>
  );
  return (
    <div className={`scroll-y ${styles.rejection}`}>
      <Alert isLive actions={actions}>
        {rejection.message}
      </Alert>
    </div>
  );
}
