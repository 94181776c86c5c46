import { MAX_COMPARED_MODELS } from "@/protocol/conversation";
import { Icon } from "@/ui/icon";
import type { MenuItem } from "@/ui/menu";
import { openOptionsSheet } from "../options/open-sheets";
import { changeOptions } from "@/client/actions/change-options";
import { getNextRequest } from "@/client/stores/next-request-selectors";
import { getDraft, NEW_CONVERSATION_KEY, updateDraft } from "@/client/stores/draft-store";
import { addComparedModel } from "@/client/actions/compared-models";

/** Builds the items that follow the attachment actions in the menu of the composer's plus button. */
export function buildModeMenuItems(conversationId: string | null): MenuItem[] {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const { temporary = false } = getDraft(draftKey);
  const { models, options } = getNextRequest(conversationId);
  const { webSearch = false } = options;
  return [
    {
      label: "Search the web",
      icon: <Icon name="globe" />,
      checked: webSearch,
      run: () => changeOptions(conversationId, { webSearch: webSearch ? null : true }),
    },
    models.length < MAX_COMPARED_MODELS && {
      label: "Compare with another model",
      icon: <Icon name="columns" />,
      run: () => addComparedModel(conversationId),
    },
    !conversationId && {
      label: "Temporary conversation",
      icon: <Icon name="hourglass" />,
      checked: temporary,
      run: () => updateDraft(draftKey, { temporary: !temporary }),
    },
    { label: "Options", icon: <Icon name="sliders" />, run: () => openOptionsSheet(conversationId) },
  ].filter((item) => item !== false);
}
