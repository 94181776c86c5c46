import { notFound } from "next/navigation";
import { ROUTES } from "@/protocol/routes";
import { idParamsSchema } from "@/lib/http/input";
import { ShellPage } from "../../shell-page";

export default async function ProjectPage({ params }: { params: Promise<unknown> }) {
  const { id } = idParamsSchema.safeParse(await params).data ?? notFound();
  return <ShellPage path={ROUTES.project.build(id)} />;
}
