import { setTimeout as sleep } from "node:timers/promises";
import type { Generation } from "@/protocol/generation";
import type { ChatStreamEvent } from "@/protocol/stream-events";
import type { ConversationStore } from "../conversations/conversation-store";
import type { MessageTree } from "../conversations/message-tree";
import type { FileStore } from "../files/file-store";
import type { GenerationStore } from "../conversations/generation-store";
import { ActiveGeneration, type LiveEvent } from "./active-generation";
import type { GenerationRegistry } from "./generation-registry";
import type { GenerationRow } from "../conversations/tables";
import type { GenerationPresenter } from "./generation-presenter";

// A 50 ms interval gives 20 updates per second, which render smoothly at a tenth of a phone's radio and CPU cost for
// 200 updates per second.
const BATCH_INTERVAL_MS = 50;

interface Subscription {
  id: string;
  activeGeneration: ActiveGeneration | undefined;
  initialEvents: ChatStreamEvent[];
  /** An index into `activeGeneration.events`. A subscription has no buffer, so a slow consumer uses no extra memory. */
  nextEventIndex: number;
  tagEvents: (events: ChatStreamEvent[]) => ChatStreamEvent[];
}

/** Merges `events` into at most one reasoning delta and one content delta, followed by all other events. */
function coalesceDeltas(events: LiveEvent[]): LiveEvent[] {
  const textByType = { "reasoning.delta": "", "content.delta": "" };
  const otherEvents: LiveEvent[] = [];
  for (const event of events) {
    if (event.type === "reasoning.delta" || event.type === "content.delta") textByType[event.type] += event.text;
    else otherEvents.push(event);
  }
  const deltas = (["reasoning.delta", "content.delta"] as const).map((type) => ({ type, text: textByType[type] }));
  return [...deltas.filter((delta) => delta.text), ...otherEvents];
}

function buildFinalEvents(generation: Generation): ChatStreamEvent[] {
  const { cost, tokens, error, finishReason } = generation;
  return [
    { type: "usage", ...tokens, cost: cost.confidence === "reported" ? cost.usd : undefined },
    error ? { type: "generation.error", ...error, generation } : { type: "generation.end", finishReason, generation },
  ];
}

/** Streams the events of a running or ended generation to any client, replaying from `generation.start`. */
export class GenerationStreams {
  constructor(
    private readonly deps: {
      generationRegistry: GenerationRegistry;
      generations: GenerationStore;
      generationPresenter: GenerationPresenter;
      conversations: ConversationStore;
      messageTree: MessageTree;
      files: FileStore;
    },
  ) {}

  /**
   * Returns a function that yields batches of events for `ids`. Throws synchronously if an id does not exist. Several
   * generations can share a stream, because a browser allows only six connections to a plain-HTTP server; each event
   * then has a `generationId`.
   */
  subscribe(...ids: string[]): (signal: AbortSignal) => AsyncGenerator<ChatStreamEvent[]> {
    const subscriptions = [...new Set(ids)].map((id): Subscription => {
      const row = this.deps.generations.get(id);
      const { revision } = this.deps.conversations.get(row.conversationId);
      const startEvent = {
        type: "generation.start",
        generationId: id,
        messageId: id,
        model: row.openrouterModelId,
        revision,
      } as const;
      const activeGeneration = this.deps.generationRegistry.find(id);
      const tagEvents = (events: ChatStreamEvent[]) =>
        ids.length > 1 ? events.map((event) => ({ ...event, generationId: id })) : events;
      return {
        id,
        activeGeneration,
        nextEventIndex: 0,
        tagEvents,
        initialEvents: activeGeneration ? [startEvent] : [startEvent, ...this.loadStoredEvents(row)],
      };
    });
    return (signal) => this.iterateBatches(subscriptions, signal);
  }

  private async *iterateBatches(subscriptions: Subscription[], signal: AbortSignal) {
    yield subscriptions.flatMap(({ tagEvents, initialEvents }) => tagEvents(initialEvents));
    const openSubscriptions = new Set(subscriptions);
    while (openSubscriptions.size > 0 && !signal.aborted) {
      const batch: ChatStreamEvent[] = [];
      for (const subscription of openSubscriptions) {
        const hasEnded = subscription.activeGeneration?.isClosed ?? true;
        batch.push(...subscription.tagEvents(this.readNewEvents(subscription, hasEnded)));
        if (hasEnded) openSubscriptions.delete(subscription);
      }
      const activeGenerations = [...openSubscriptions].flatMap(({ activeGeneration }) => activeGeneration ?? []);
      if (batch.length === 0) {
        if (activeGenerations.length > 0) await ActiveGeneration.waitForChange(activeGenerations, signal);
        continue;
      }
      yield batch;
      if (activeGenerations.some((activeGeneration) => !activeGeneration.isClosed)) await sleep(BATCH_INTERVAL_MS);
    }
  }

  /** Returns the events that `subscription` has not read, followed by the final events if `hasEnded` is true. */
  private readNewEvents(subscription: Subscription, hasEnded: boolean): ChatStreamEvent[] {
    const { id, activeGeneration, nextEventIndex } = subscription;
    const liveEvents = activeGeneration?.events ?? [];
    subscription.nextEventIndex = liveEvents.length;
    const generation = hasEnded && this.deps.generationPresenter.getGenerations([id]).get(id);
    return [...coalesceDeltas(liveEvents.slice(nextEventIndex)), ...(generation ? buildFinalEvents(generation) : [])];
  }

  private loadStoredEvents({ id, reasoning, citations }: GenerationRow): LiveEvent[] {
    const images = this.deps.files.getAttachmentsByMessage([id]).get(id) ?? [];
    return coalesceDeltas([
      { type: "reasoning.delta", text: reasoning },
      { type: "content.delta", text: this.deps.messageTree.get(id).text },
      ...citations.map((citation) => ({ type: "citation" as const, ...citation })),
      ...images.map((file) => ({ type: "image" as const, file })),
    ]);
  }
}
