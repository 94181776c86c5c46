import type { Conversation } from "@/protocol/conversation";
import { Button, Toggle } from "@/ui/buttons";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { updateConversation } from "@/client/actions/conversation-actions";
import { useWorkspace } from "@/client/stores/workspace-store";
import { openNewProjectSheet } from "../editors/open-new-project-sheet";

export default function MoveToProjectSheet({
  conversation,
  ...sheetProps
}: { conversation: Conversation } & HostedSheetProps) {
  const { projects } = useWorkspace();
  const moveToProject = (projectId: string | null) => void updateConversation(conversation, { projectId });
  return (
    <Sheet title="Move to a project" {...sheetProps}>
      <p className="note">From then on, its messages go with the project’s instructions and files.</p>
      {projects.length > 0 &&
        [...projects, { id: null, name: "No project" }].map(({ id, name }) => (
          <Toggle
            key={id}
            isPressed={id === conversation.projectId}
            onChange={() => {
              moveToProject(id);
              sheetProps.onClose();
            }}
          >
            <bdi className="grow truncate">{name}</bdi>
          </Toggle>
        ))}
      <Button onClick={() => openNewProjectSheet(moveToProject)}>New project</Button>
    </Sheet>
  );
}
