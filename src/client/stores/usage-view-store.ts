import { create } from "zustand";
import type { UsageRange } from "@/protocol/usage";

export type Breakdown = "model" | "provider" | "conversation" | "used";

/**
 * Selected range and breakdown of the usage page. Stored outside the component, so that Back from a conversation
 * restores the selection.
 */
export const useUsageViewStore = create<{ range: UsageRange; view: Breakdown }>(() => ({
  range: "30d",
  view: "model",
}));
