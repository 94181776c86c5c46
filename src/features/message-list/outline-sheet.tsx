import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef } from "react";
import type { OutlineEntry } from "@/protocol/conversation";
import { Sheet } from "@/ui/sheet";
import type { HostedSheetProps } from "@/ui/sheet-host";
import { Loading } from "../layout/loading";
import { jumpToMessage } from "@/client/stores/jump-store";
import { getOutlineQuery } from "@/client/api/resources/conversations";
import { useApiQuery } from "@/client/sync/query-hooks";
import styles from "./message-list.module.css";

const ROW_HEIGHT_PX = 44;

function PromptList({ prompts, onSelect }: { prompts: OutlineEntry[]; onSelect: (depth: number) => void }) {
  const scrollerRef = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: prompts.length,
    getScrollElement: () => scrollerRef.current,
    estimateSize: () => ROW_HEIGHT_PX,
    initialOffset: prompts.length * ROW_HEIGHT_PX,
    overscan: 8,
  });
  return (
    <div ref={scrollerRef} className={`inset scroll-y ${styles.outline}`}>
      <ol style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <li key={index} style={{ top: start }}>
            <button type="button" className="row" onClick={() => onSelect(prompts[index]?.depth ?? 0)}>
              <span className="mono muted">{index + 1}</span>
              <bdi className="grow truncate">{prompts[index]?.text}</bdi>
            </button>
          </li>
        ))}
      </ol>
    </div>
  );
}

export default function OutlineSheet({ conversationId, ...sheetProps }: { conversationId: string } & HostedSheetProps) {
  const { data: outline, errorMessage } = useApiQuery(getOutlineQuery(conversationId));
  const jumpToPrompt = (depth: number) => {
    sheetProps.onClose();
    jumpToMessage({ conversationId, depth });
  };
  return (
    <Sheet title="Outline" {...sheetProps}>
      {outline ? <PromptList prompts={outline.prompts} onSelect={jumpToPrompt} /> : <Loading error={errorMessage} />}
    </Sheet>
  );
}
