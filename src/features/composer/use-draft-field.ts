import { useLayoutEffect, useRef } from "react";
import { autosizeTextarea } from "@/ui/autosize-textarea";
import { getDraft, updateDraft, useDrafts } from "@/client/stores/draft-store";

/**
 * Binds a textarea to the draft `draftKey`. The textarea is uncontrolled, which preserves text typed before hydration.
 */
export function useDraftField(draftKey: string) {
  const ref = useRef<HTMLTextAreaElement>(null);
  const isHydratedRef = useRef(false);

  useLayoutEffect(() => {
    const textarea = ref.current;
    if (!textarea) return;
    if (!isHydratedRef.current && textarea.value)
      updateDraft(draftKey, { text: [getDraft(draftKey).text, textarea.value].filter(Boolean).join("\n") });
    isHydratedRef.current = true;

    let displayedText = textarea.style.height ? undefined : "";
    const syncTextarea = () => {
      const { text } = getDraft(draftKey);
      if (textarea.value !== text) textarea.value = text;
      if (text !== displayedText) autosizeTextarea(textarea);
      displayedText = text;
    };
    syncTextarea();
    return useDrafts.subscribe(syncTextarea);
  }, [draftKey]);

  return { ref, onChange: () => updateDraft(draftKey, { text: ref.current?.value ?? "" }) };
}
