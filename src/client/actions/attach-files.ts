import { MAX_FILE_BYTES, MAX_FILES_PER_MESSAGE, formatFileTooLargeMessage } from "@/protocol/files";
import { createMutation, defineMutationKind } from "../api/mutation-queue";
import { importWithRetry } from "../api/retry";
import { confirmUnload } from "../routing/navigation";
import { createDurableStorage } from "../storage/durable-storage";
import { getDraft } from "../stores/draft-store";
import {
  findUpload,
  isUploadPending,
  queuedFileMapper,
  updateUpload,
  useUploads,
  type QueuedFile,
} from "../stores/upload-store";

export const loadUploadModule = (signal?: AbortSignal) => importWithRetry(() => import("./upload"), signal);

/** Each upload has its own lock, so that uploads run in parallel and no other tab resumes a running one. */
export const uploadMutations = defineMutationKind<QueuedFile>({
  storage: createDurableStorage("upload.v2", queuedFileMapper),
  getLockName: ({ id }) => `upload:${id}`,
  async send(queuedFile, signal) {
    // A restored upload is displayed only by the tab that holds its lock.
    if (!findUpload(queuedFile.id)) displayUpload(queuedFile);
    const uploadModule = await loadUploadModule(signal);
    if (!signal.aborted) await uploadModule?.uploadFile(queuedFile, signal);
  },
  onRejected: ({ id }, { message }) => updateUpload(id, { error: message }),
});

function displayUpload({ id, draftKey, name }: QueuedFile, error?: string): void {
  const cancelUpload = () => {
    useUploads.setState(({ uploads }) => ({ uploads: uploads.filter((upload) => upload.id !== id) }));
    void uploadMutations.remove(id);
  };
  useUploads.setState(({ uploads }) => ({
    uploads: [...uploads, { id, draftKey, name, progress: 0, error, cancel: cancelUpload }],
  }));
}

function findLimitError({ draftKey, name, file }: QueuedFile): string | undefined {
  if (file.size > MAX_FILE_BYTES) return formatFileTooLargeMessage(name);
  const fileCount =
    useUploads.getState().uploads.filter((upload) => upload.draftKey === draftKey && isUploadPending(upload)).length +
    (getDraft(draftKey).files?.length ?? 0);
  if (fileCount < MAX_FILES_PER_MESSAGE) return undefined;
  return `${name} was not attached: a message takes ${MAX_FILES_PER_MESSAGE} files.`;
}

async function attachFile(draftKey: string, file: File): Promise<void> {
  const queuedFile = { ...createMutation(), draftKey, name: file.name.slice(-200).toWellFormed() || "file", file };
  const limitError = findLimitError(queuedFile);
  displayUpload(queuedFile, limitError);
  if (limitError) return;
  // Confirms a page unload until `queuedFile` is persisted, because the file exists only in memory before then.
  const handleUnload = (event: Event) => findUpload(queuedFile.id) && confirmUnload(event);
  addEventListener("beforeunload", handleUnload);
  if (await uploadMutations.enqueue(queuedFile)) removeEventListener("beforeunload", handleUnload);
}

export function attachFiles(draftKey: string, files: File[]): void {
  for (const file of files) void attachFile(draftKey, file);
}
