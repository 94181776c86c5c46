import type { Attachment } from "@/protocol/files";
import { enqueueRequest } from "./queued-requests";
import { showErrorToast } from "./error-reporting";

type LeasedFile = Pick<Attachment, "holdId">;

/**
 * Releases the lease (`holdId`) of each upload that is in `previousFiles` but not in `currentFiles`, so that the server
 * purges it.
 */
export function releaseRemovedUploads(previousFiles: LeasedFile[], currentFiles: LeasedFile[]): void {
  for (const { holdId } of previousFiles) {
    if (holdId && !currentFiles.some((file) => file.holdId === holdId))
      enqueueRequest({ method: "DELETE", path: `/api/files/holds/${holdId}` }).catch(showErrorToast);
  }
}
