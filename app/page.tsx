import { ROUTES } from "@/protocol/routes";
import { ShellPage } from "./shell-page";

export default function NewConversationPage() {
  return <ShellPage path={ROUTES.home.build()} />;
}
