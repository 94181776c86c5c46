import { ROUTES } from "@/protocol/routes";
import { useLocation } from "./navigation";

export function parseConversationId(path: string | null): string | null {
  return ROUTES.conversation.match(path ?? "")?.id ?? null;
}

export const getOpenConversationId = () => parseConversationId(useLocation.getState().path);
