import type { Conversation } from "@/protocol/conversation";
import { isPermitted } from "@/protocol/conversation-policy";
import { Icon } from "@/ui/icon";
import type { MenuItem } from "@/ui/menu";
import { MenuButton } from "@/ui/menu-button";
import { openContextSheet, openOptionsSheet } from "../options/open-sheets";
import { ConversationMenu } from "../conversation-list/conversation-menu";
import { openFindBar } from "@/client/stores/jump-store";
import { openOutline } from "./open-outline";

export default function OpenConversationMenu({ conversation }: { conversation: Conversation }) {
  const leadingItems: MenuItem[] = [
    { label: "Find in conversation", icon: <Icon name="search" />, run: openFindBar, movesFocus: true },
    { label: "Outline", icon: <Icon name="list" />, run: () => openOutline(conversation.id) },
    { label: "Context", icon: <Icon name="activity" />, run: () => openContextSheet(conversation.id) },
    { label: "Options", icon: <Icon name="sliders" />, run: () => openOptionsSheet(conversation.id) },
  ];
  // The items of `ConversationMenu` (rename, pin, archive and so on) apply only to a listed conversation.
  if (!isPermitted("list", conversation))
    return <MenuButton label="Conversation actions" getItems={() => leadingItems} />;
  return <ConversationMenu conversation={conversation} label="Conversation actions" leadingItems={leadingItems} />;
}
