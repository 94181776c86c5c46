import { useState } from "react";
import type { Generation } from "@/protocol/generation";
import { getShortModelName } from "@/protocol/models";
import { useLastFinishedGeneration } from "@/client/actions/generation-streams";

function formatAnnouncement({ status, finishReason, error, modelName, provider }: Generation): string {
  const displayName = getShortModelName({ name: modelName, provider });
  if (error) return `${displayName} failed. ${error.message}`;
  if (status === "cancelled") return `${displayName} stopped.`;
  return finishReason === "length" ? `${displayName} was cut off.` : `${displayName} finished answering.`;
}

/**
 * Live region that announces only the final status of a generation. The message list is not a live region, since a
 * screen reader would read every token.
 */
export function CompletionAnnouncer() {
  const { generation } = useLastFinishedGeneration();
  const [generationAtMount] = useState(generation);
  return (
    <div role="status" className="visually-hidden">
      {generation && generation !== generationAtMount && (
        <span key={generation.id}>{formatAnnouncement(generation)}</span>
      )}
    </div>
  );
}
