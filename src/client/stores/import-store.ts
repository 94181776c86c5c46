import { create } from "zustand";

/** State of the upload of a file to import. */
export const useImportStore = create<{
  /** Uploaded fraction of the file, from 0 to 1. Undefined when no upload is in progress. */
  uploadProgress?: number;
  errorMessage?: string;
}>(() => ({}));
