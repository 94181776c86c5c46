import { ROUTES } from "@/protocol/routes";
import { ShellPage } from "../shell-page";

export default function UsagePage() {
  return <ShellPage path={ROUTES.usage.build()} />;
}
