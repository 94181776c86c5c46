import { useRef } from "react";
import type { Message } from "@/protocol/conversation";
import { isPermitted } from "@/protocol/conversation-policy";
import { ConfirmSheet } from "@/ui/lazy-sheets";
import { CopyButton } from "../sharing/copy-button";
import { Icon } from "@/ui/icon";
import { IconButton } from "@/ui/buttons";
import type { MenuItem } from "@/ui/menu";
import { MenuButton } from "@/ui/menu-button";
import { createLazyComponent } from "@/ui/lazy-loading";
import { showSheet } from "@/ui/sheet-host";
import { compareBranches } from "@/client/actions/comparison-actions";
import { addNote } from "../editors/open-editors";
import { useConversation, useIsBusy } from "@/client/stores/conversation-selectors";
import { deleteBranch, forkConversation, toggleMessagePin, switchBranch } from "@/client/actions/branch-actions";
import { BranchSwitcher } from "./branch-switcher";
import styles from "./message.module.css";
import { editPrompt } from "./open-editor";
import { buildRegenerateMenuItems } from "./model-menu-items";
import { requestContinuation } from "@/client/actions/retry-generation";

const Inspector = createLazyComponent(() => import("./inspector"));

export function ActionRow({
  conversationId,
  message,
  isCompared,
}: {
  conversationId: string;
  message: Message;
  isCompared: boolean;
}) {
  const rowRef = useRef<HTMLDivElement>(null);
  const isBusy = useIsBusy(conversationId);
  const { role, generation } = message;
  const siblingIds = isCompared ? undefined : message.siblingIds;
  const canFork = isPermitted("fork", useConversation(conversationId));
  const openInspector = () => showSheet(Inspector, { conversationId, answer: message });
  const confirmDelete = () =>
    showSheet(ConfirmSheet, {
      title: "Delete this branch?",
      consequence:
        "This message and everything after it are erased for good. Other branches stay, and so does the record of what it cost.",
      action: "Delete branch",
      onConfirm: () => deleteBranch(conversationId, message),
    });
  const wasStopped = generation?.status === "cancelled" && !isBusy;
  const buildMenuItems = (): MenuItem[] => [
    ...(generation ? [{ label: "Inspect", icon: <Icon name="activity" />, run: openInspector }] : []),
    ...(wasStopped
      ? [
          {
            label: "Continue",
            icon: <Icon name="chevronRight" />,
            run: () => requestContinuation(conversationId, message),
          },
        ]
      : []),
    ...(siblingIds && role === "assistant"
      ? [
          {
            label: "Compare branches",
            icon: <Icon name="columns" />,
            run: () => compareBranches(conversationId, message),
          },
        ]
      : []),
    {
      label: message.pinned ? "Unpin" : "Pin for the model",
      icon: <Icon name="pin" />,
      run: () => toggleMessagePin(conversationId, message),
    },
    { label: "Save to memory", icon: <Icon name="bookmark" />, run: () => addNote(message.text) },
    ...(canFork
      ? [{ label: "Fork into a new conversation", icon: <Icon name="fork" />, run: () => forkConversation(message) }]
      : []),
    { label: "Delete branch", icon: <Icon name="trash" />, run: confirmDelete },
  ];

  return (
    <div ref={rowRef} className={`row ${styles.actions}`}>
      {siblingIds && (
        <BranchSwitcher
          siblingIds={siblingIds}
          currentId={message.id}
          onSwitch={(id) => void switchBranch(conversationId, message, id, rowRef.current)}
        />
      )}
      <span className={`row ${styles.buttons}`}>
        <CopyButton text={message.text} label="Copy" />
        {role === "user" ? (
          <IconButton icon="edit" label="Edit" disabled={isBusy} onClick={() => editPrompt(conversationId, message)} />
        ) : (
          <MenuButton
            icon="refresh"
            label="Regenerate"
            disabled={isBusy}
            getItems={() => buildRegenerateMenuItems(conversationId, message)}
          />
        )}
        {generation && (
          <IconButton icon="activity" label="Inspect" className={styles.wideOnly} onClick={openInspector} />
        )}
        <MenuButton label="More actions" getItems={buildMenuItems} />
      </span>
    </div>
  );
}
