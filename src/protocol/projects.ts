import type { Attachment } from "./files";

export interface ProjectSummary {
  id: string;
  name: string;
  /** The default model of new conversations in the project. */
  modelId: string | null;
}

export interface Project extends ProjectSummary {
  createdAt: number;
  instructions: string;
  files: Attachment[];
}

export const MAX_PROJECTS = 200;
export const MAX_NAME_CHARACTERS = 80;

export type ProjectChanges = Partial<
  Pick<Project, "name" | "instructions" | "modelId"> & {
    addFiles: Pick<Attachment, "id" | "name">[];
    removeFileId: string;
    /** Limits `removeFileId` to the attachment with this name. */
    removeFileName: string;
  }
>;
