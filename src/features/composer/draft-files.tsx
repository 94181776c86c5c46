import { getShortModelName } from "@/protocol/models";
import { Alert } from "@/ui/indicators";
import { IconButton, Button } from "@/ui/buttons";
import { useDrafts } from "@/client/stores/draft-store";
import { useModels } from "@/client/stores/model-store";
import { AttachmentList, UploadChip } from "../attachments/attachment-list";
import { useUploads } from "@/client/stores/upload-store";
import { setDraftFiles } from "@/client/actions/draft-files";

/** Renders the attachments of the draft `draftKey`, its uploads in progress, and upload or model capability errors. */
export default function DraftFiles({
  draftKey,
  modelIds = [],
  onPickModel,
}: {
  draftKey: string;
  /** Ids of the models that the files would be sent to. */
  modelIds?: (string | null)[];
  onPickModel?: () => void;
}) {
  const files = useDrafts((drafts) => drafts[draftKey]?.files) ?? [];
  const uploads = useUploads((state) => state.uploads).filter((upload) => upload.draftKey === draftKey);
  const activeUploads = uploads.filter(({ error }) => !error);
  const failedUploads = uploads.filter(({ error }) => error);
  const canRetry = failedUploads.some(({ retry }) => retry);

  const { modelsById } = useModels();
  const modelsWithoutVision = modelIds
    .flatMap((id) => modelsById[id ?? ""] ?? [])
    .filter(({ capabilities }) => !capabilities.vision);
  const hasUnsupportedImages = modelsWithoutVision.length > 0 && files.some(({ kind }) => kind === "image");
  return (
    <>
      {failedUploads.length > 0 && (
        <Alert
          isLive
          actions={
            <span className="row">
              {canRetry && <Button onClick={() => failedUploads.forEach(({ retry }) => retry?.())}>Retry</Button>}
              <IconButton
                icon="close"
                label="Dismiss"
                onClick={() => failedUploads.forEach(({ cancel }) => cancel())}
              />
            </span>
          }
        >
          {failedUploads[0]?.error}
          {failedUploads.length > 1 &&
            ` Not attached either: ${failedUploads
              .slice(1)
              .map(({ name }) => name)
              .join(", ")}.`}
          {canRetry && modelIds.length > 0 && " Retry or dismiss this to send."}
        </Alert>
      )}
      <AttachmentList files={files} onChange={(remainingFiles) => setDraftFiles(draftKey, remainingFiles)}>
        {activeUploads.map((upload) => (
          <UploadChip key={upload.id} upload={upload} />
        ))}
      </AttachmentList>
      {hasUnsupportedImages && (
        <Alert isLive actions={modelIds.length === 1 && <Button onClick={onPickModel}>Pick a model</Button>}>
          {new Intl.ListFormat("en").format(new Set(modelsWithoutVision.map(getShortModelName)))} cannot see images, and
          will not be sent them.
        </Alert>
      )}
    </>
  );
}
