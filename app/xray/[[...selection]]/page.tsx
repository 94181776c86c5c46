import { ROUTES } from "@/protocol/routes";
import { ShellPage } from "../../shell-page";

export default async function XrayPage({ params }: { params: Promise<{ selection?: string[] }> }) {
  return <ShellPage path={ROUTES.xray.build(...((await params).selection ?? []))} />;
}
