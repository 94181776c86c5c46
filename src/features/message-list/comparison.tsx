import { memo, useLayoutEffect, useRef, type UIEvent } from "react";
import { MAX_COMPARED_MODELS, type Message } from "@/protocol/conversation";
import { formatCost, formatDuration, formatSpeed, formatTokens } from "@/protocol/format";
import type { Generation } from "@/protocol/generation";
import { getShortModelName } from "@/protocol/models";
import { useIsWide } from "@/ui/device";
import { Icon } from "@/ui/icon";
import { Button } from "@/ui/buttons";
import { MenuButton } from "@/ui/menu-button";
import { MessageView, type MessageProps } from "../message/message-view";
import { hasPendingStop, usePendingStops } from "@/client/stores/outbox-store";
import { stopGeneration } from "@/client/actions/stop-generation";
import { getComparedMessages, isMessageRunning } from "@/client/stores/loaded-conversation";
import { useIsBusy } from "@/client/stores/conversation-selectors";
import { selectComparedAnswer } from "@/client/actions/comparison-actions";
import { buildMergeMenuItems } from "../message/model-menu-items";
import styles from "./comparison.module.css";
import { getFocusedPane, focusPane, useFocusedPanes } from "@/client/stores/focused-pane-store";

const PANE_BUTTONS_HEIGHT_PX = 130;

const getModelLabel = ({ generation }: Message) =>
  generation ? getShortModelName({ name: generation.modelName, provider: generation.provider }) : "Answer";

function formatGenerationMetrics(generation: Generation): string {
  const { firstTokenMs, tokens } = generation;
  const tokenCountLabel = tokens.completionTokens && `${formatTokens(tokens.completionTokens)} tokens`;
  return [
    firstTokenMs !== null && `first token ${formatDuration(firstTokenMs)}`,
    formatSpeed(generation),
    tokenCountLabel,
  ]
    .filter(Boolean)
    .join(" · ");
}

function ComparisonTab({
  pane,
  isFocused,
  pending,
  onClick,
}: {
  pane: Message;
  pending: boolean;
  isFocused: boolean;
  onClick: () => void;
}) {
  const { generation } = pane;
  return (
    <button
      type="button"
      aria-pressed={isFocused}
      className={`mono small ${isFocused ? "raised" : ""}`}
      onClick={onClick}
    >
      <b className="truncate">{getModelLabel(pane)}</b>
      {isMessageRunning(pane) ? (
        <span className={pending ? "muted" : "accent"}>{pending ? "pending" : "live"}</span>
      ) : generation?.error ? (
        <span className="muted">failed</span>
      ) : (
        generation && !generation.importedFrom && <span className="cost truncate">{formatCost(generation.cost)}</span>
      )}
    </button>
  );
}

const Pane = memo(function Pane({
  isFocused,
  showsIndicator,
  ...props
}: MessageProps & { isFocused: boolean; showsIndicator: boolean }) {
  const { conversationId, message, isPending } = props;
  const { id, generation, text, files } = message;
  const isStopping = usePendingStops((pendingStops) => hasPendingStop(id, pendingStops));
  const isRunning = isMessageRunning(message);
  return (
    <div role="group" aria-label={getModelLabel(message)} data-focused={isFocused || undefined} className={styles.pane}>
      <MessageView {...props} isCompared>
        {generation && !isRunning && (
          <p className={`mono small muted ${styles.metrics}`}>{formatGenerationMetrics(generation)}</p>
        )}
      </MessageView>
      {isRunning
        ? !isPending && (
            <Button
              aria-label={`Stop ${getModelLabel(message)}`}
              disabled={isStopping}
              onClick={() => stopGeneration(conversationId, id)}
            >
              <Icon name="stop" filled />
              Stop
            </Button>
          )
        : Boolean(text || files) && (
            <Button
              title={showsIndicator ? "A new message follows this answer" : undefined}
              onClick={() => selectComparedAnswer(conversationId, message)}
            >
              {showsIndicator && <span className="indicator active" />}Continue from this
            </Button>
          )}
    </div>
  );
});

/**
 * Renders the compared answers to one prompt: as columns on a wide screen, and as swipeable panes on a narrow screen.
 */
export default function Comparison({ message, ...sharedProps }: MessageProps) {
  const { conversationId } = sharedProps;
  const panes = getComparedMessages(message);
  const activePane = useFocusedPanes((focusedIdsByPromptId) => getFocusedPane(message, focusedIdsByPromptId));
  const focusedIndex = panes.indexOf(activePane);
  const isWideScreen = useIsWide();
  const isBusy = useIsBusy(conversationId);
  const scrollContainerRef = useRef<HTMLDivElement>(null);
  const getVisiblePaneIndex = ({ scrollLeft, scrollWidth }: HTMLElement) =>
    Math.round((scrollLeft / scrollWidth) * panes.length);

  useLayoutEffect(() => {
    const element = scrollContainerRef.current;
    if (element && !isWideScreen && getVisiblePaneIndex(element) !== focusedIndex)
      element.scrollLeft = (focusedIndex * element.scrollWidth) / panes.length;
  });
  const switchToPane = (pane: Message) => {
    focusPane(pane);
    // Scroll a finished answer to its start. The 80 ms delay lets the message list adjust to the height of `pane`
    // first.
    const section = scrollContainerRef.current?.parentElement;
    if (!isMessageRunning(pane))
      setTimeout(() => section && section.getBoundingClientRect().top < 0 && section.scrollIntoView(), 80);
  };
  // Sets each column's sticky offset, so that a shorter column scrolls to its end and stays visible while the longest
  // continues.
  const paneIds = panes.map(({ id }) => id).join();
  useLayoutEffect(() => {
    if (!isWideScreen) return;
    const observer = new ResizeObserver((entries) => {
      for (const { target, contentRect } of entries)
        if (target instanceof HTMLElement)
          target.style.top = `min(0px, 100cqh - ${Math.ceil(contentRect.height) + PANE_BUTTONS_HEIGHT_PX}px)`;
    });
    for (const article of scrollContainerRef.current?.querySelectorAll("article") ?? []) observer.observe(article);
    return () => observer.disconnect();
  }, [isWideScreen, paneIds]);
  const handleScroll = ({ currentTarget }: UIEvent<HTMLElement>) => {
    const pane = panes[getVisiblePaneIndex(currentTarget)];
    if (!isWideScreen && pane && pane !== activePane) switchToPane(pane);
  };

  return (
    <section aria-label="Comparison">
      {!isWideScreen && (
        <div role="group" aria-label="Compared answers" data-scroll-x className={styles.tabs}>
          <div className="inset">
            {panes.map((pane) => (
              <ComparisonTab
                key={pane.id}
                pane={pane}
                isFocused={pane === activePane}
                pending={sharedProps.isPending}
                onClick={() => switchToPane(pane)}
              />
            ))}
          </div>
        </div>
      )}
      <div
        ref={scrollContainerRef}
        data-scroll-x
        data-overflowing={panes.length > MAX_COMPARED_MODELS || undefined}
        className={styles.panes}
        onScroll={handleScroll}
      >
        {panes.map((pane) => (
          <Pane
            key={pane.id}
            {...sharedProps}
            message={pane}
            isFocused={pane === activePane}
            showsIndicator={isWideScreen && pane === activePane}
          />
        ))}
      </div>
      {!isBusy && panes.filter(({ text }) => text.trim()).length > 1 && (
        <div className={styles.merge}>
          <MenuButton
            icon="merge"
            label="Merge into one answer"
            showsLabel
            getItems={() => buildMergeMenuItems(conversationId, message)}
          />
        </div>
      )}
    </section>
  );
}
