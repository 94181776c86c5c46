import {
  IMPORT_CHUNK_BYTES,
  IMPORT_TOO_LARGE_MESSAGE,
  MAX_IMPORT_BYTES,
  type ImportState,
} from "@/protocol/import-export";
import { confirmUnload } from "../routing/navigation";
import { fetchJson, toApiError } from "../api/http-client";
import { getImportState, setImportState } from "../api/resources/import-export";
import { retryWithBackoff } from "../api/retry";
import { useImportStore } from "../stores/import-store";

// A quarter of `IMPORT_CHUNK_BYTES`, so that a chunk uploads within `CHUNK_TIMEOUT_MS` on a slow cellular connection.
const CHUNK_SIZE_BYTES = IMPORT_CHUNK_BYTES / 4;
const CHUNK_TIMEOUT_MS = 120_000;

let uploadAbortController = new AbortController();

addEventListener(
  "beforeunload",
  (event) => useImportStore.getState().uploadProgress !== undefined && confirmUnload(event),
);

export const cancelUpload = () => uploadAbortController.abort();

export async function uploadImportFile(file: File): Promise<void> {
  if (file.size > MAX_IMPORT_BYTES) return useImportStore.setState({ errorMessage: IMPORT_TOO_LARGE_MESSAGE });
  uploadAbortController = new AbortController();
  const { signal } = uploadAbortController;
  const id = crypto.randomUUID();
  setImportState(null);
  useImportStore.setState({ uploadProgress: 0, errorMessage: undefined });
  try {
    for (let offset = 0; (offset === 0 || offset < file.size) && !signal.aborted; offset += CHUNK_SIZE_BYTES) {
      const bytes = await file.slice(offset, offset + CHUNK_SIZE_BYTES).arrayBuffer();
      const path = `/api/import?id=${id}&offset=${offset}&size=${file.size}`;
      const response = await retryWithBackoff(
        () => fetchJson<{ state: ImportState | null }>(path, { body: bytes, signal, timeoutMs: CHUNK_TIMEOUT_MS }),
        signal,
      );
      // Keep an existing state: the change feed may already have delivered a newer one than `response`.
      if (!getImportState() && response?.state?.id === id) setImportState(response.state);
      useImportStore.setState({ uploadProgress: Math.min(1, (offset + CHUNK_SIZE_BYTES) / file.size) });
    }
  } catch (error) {
    useImportStore.setState({
      errorMessage:
        error instanceof DOMException ? `${file.name} could not be read. Choose it again.` : toApiError(error).message,
    });
  }
  useImportStore.setState({ uploadProgress: undefined });
}
