import { ROUTES } from "@/protocol/routes";
import { ShellPage } from "../shell-page";

export default function SettingsPage() {
  return <ShellPage path={ROUTES.settings.build()} />;
}
