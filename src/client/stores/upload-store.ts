import { create } from "zustand";
import type { Mutation } from "../api/mutation-queue";
import type { StorageMapper } from "../storage/durable-storage";
import type { StoredUpload } from "../storage/stored-types";

export interface Upload {
  id: string;
  draftKey: string;
  name: string;
  /** Uploaded fraction, from 0 to 1. At 1, the server is processing the file. */
  progress: number;
  error?: string;
  /** Set if the upload failed with a retryable error. */
  retry?: () => void;
  cancel: () => void;
}

/** Stored in IndexedDB until the server has the file, so that a reload resumes the upload. */
export interface QueuedFile extends Mutation, Pick<Upload, "draftKey" | "name"> {
  file: File;
}

const copyQueuedFile = ({ id, queuedAt, draftKey, name, file }: StoredUpload) => ({
  id,
  queuedAt,
  draftKey,
  name,
  file,
});

export const queuedFileMapper: StorageMapper<QueuedFile, StoredUpload> = {
  toStored: copyQueuedFile,
  fromStored: copyQueuedFile,
};

/** Active and failed uploads. A completed upload moves to the `files` of its draft. */
export const useUploads = create<{ uploads: Upload[] }>(() => ({ uploads: [] }));

/** Returns true if the upload is in progress or can be retried. A message sent now would lack the file. */
export const isUploadPending = ({ error, retry }: Upload) => !error || retry !== undefined;

export const findUpload = (id: string) => useUploads.getState().uploads.find((upload) => upload.id === id);

export function updateUpload(id: string, changes: Partial<Upload>): void {
  useUploads.setState(({ uploads }) => ({
    uploads: uploads.map((upload) => (upload.id === id ? { ...upload, ...changes } : upload)),
  }));
}

export function cancelUploads(draftKey: string): void {
  for (const upload of useUploads.getState().uploads) if (upload.draftKey === draftKey) upload.cancel();
}
