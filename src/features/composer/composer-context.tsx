import { useEffect } from "react";
import { NEW_CONVERSATION_KEY, useDrafts } from "@/client/stores/draft-store";
import { useNextParent } from "@/client/stores/conversation-selectors";
import { useNextRequest } from "@/client/stores/next-request-selectors";
import { useRejections } from "@/client/stores/rejection-store";
import { ContextNotice } from "../options/context-notice";
import { setContextPreview } from "@/client/stores/context-preview-store";
import { useContextPreview } from "../options/use-context-preview";

interface ComposerContextProps {
  conversationId: string | null;
  onPickModel: () => void;
}

function ModelContext({
  conversationId,
  onPickModel,
  modelId,
  index,
}: ComposerContextProps & { modelId: string; index: number }) {
  const draftKey = conversationId ?? NEW_CONVERSATION_KEY;
  const { models } = useNextRequest(conversationId);
  const parent = useNextParent(conversationId);
  const { text = "", files = [] } = useDrafts((drafts) => drafts[draftKey]) ?? {};
  const isRejected = useRejections((rejections) => rejections[draftKey] !== undefined);
  const preview = useContextPreview({ conversationId, parentId: parent?.id ?? null, text, files }, modelId);
  useEffect(() => {
    if (preview) setContextPreview(conversationId, index, preview);
  }, [conversationId, index, preview]);

  if (!preview || isRejected) return null;
  const isComparing = models.length > 1;
  return (
    <ContextNotice
      conversationId={conversationId}
      preview={preview}
      // Images are in `ignoredFiles` because `DraftFiles` reports unsupported images, even when the server is
      // unreachable.
      ignoredFiles={files.filter(({ kind }) => kind === "image")}
      showsModelName={isComparing}
      onPickModel={isComparing ? undefined : onPickModel}
    />
  );
}

/** Updates the context preview store for each selected model, and lists what the next request would omit. */
export default function ComposerContext(props: ComposerContextProps) {
  return useNextRequest(props.conversationId).models.map(({ id: modelId }, index) => (
    <ModelContext key={`${props.conversationId} ${modelId} ${index}`} {...props} modelId={modelId} index={index} />
  ));
}
