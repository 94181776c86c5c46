import { notFound } from "next/navigation";
import { idParamsSchema } from "@/lib/http/input";
import { ShellPage } from "../../shell-page";

export default async function ConversationPage({ params }: { params: Promise<unknown> }) {
  const { id } = idParamsSchema.safeParse(await params).data ?? notFound();
  return <ShellPage path={`/c/${id}`} conversationId={id} />;
}
