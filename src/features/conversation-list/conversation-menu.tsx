import { useState, type ReactNode } from "react";
import { MAX_TITLE_CHARACTERS, type Conversation } from "@/protocol/conversation";
import { NameSheet } from "@/ui/lazy-sheets";
import { Icon } from "@/ui/icon";
import type { MenuItem } from "@/ui/menu";
import { MenuButton } from "@/ui/menu-button";
import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";
import { updateConversation, deleteConversation, toggleArchived } from "@/client/actions/conversation-actions";

const ExportSheet = createLazyComponent(() => import("../import-export/export-sheet"));
const MoveToProjectSheet = createLazyComponent(() => import("./move-to-project-sheet"));

interface ConversationMenuProps {
  conversation: Conversation;
  label: string;
  /** Menu items listed before the standard conversation actions. */
  leadingItems?: MenuItem[];
  className?: string;
}

export function ConversationMenu({
  conversation,
  label,
  leadingItems = [],
  className,
}: ConversationMenuProps): ReactNode {
  const [isRenaming, setIsRenaming] = useState<boolean>();
  const { pinned, archived } = conversation;
  const getMenuItems = (): MenuItem[] => [
    ...leadingItems,
    { label: "Rename", icon: <Icon name="edit" />, run: () => setIsRenaming(true) },
    {
      label: pinned ? "Unpin" : "Pin",
      icon: <Icon name="pin" />,
      run: () => void updateConversation(conversation, { pinned: !pinned }),
    },
    {
      label: archived ? "Unarchive" : "Archive",
      icon: <Icon name="archive" />,
      run: () => toggleArchived(conversation),
    },
    {
      label: "Move to a project",
      icon: <Icon name="folder" />,
      run: () => showSheet(MoveToProjectSheet, { conversation }),
    },
    { label: "Export", icon: <Icon name="share" />, run: () => showSheet(ExportSheet, { conversation }) },
    { label: "Delete", icon: <Icon name="trash" />, run: () => deleteConversation(conversation) },
  ];
  return (
    <>
      <MenuButton label={label} getItems={getMenuItems} className={className} />
      {isRenaming !== undefined && (
        <NameSheet
          title="Rename conversation"
          label="Title"
          action="Save title"
          maxLength={MAX_TITLE_CHARACTERS}
          open={isRenaming}
          name={conversation.title}
          onClose={() => setIsRenaming(false)}
          onSave={(title) => void updateConversation(conversation, { title })}
        />
      )}
    </>
  );
}
