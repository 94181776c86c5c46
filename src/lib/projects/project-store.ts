import { and, eq, sql } from "drizzle-orm";
import { getAttachmentKey } from "@/protocol/attachments";
import { MAX_FILES_PER_MESSAGE } from "@/protocol/files";
import { MAX_PROJECTS, type Project, type ProjectChanges, type ProjectSummary } from "@/protocol/projects";
import { conversations } from "../conversations/tables";
import type { Database } from "../db/database";
import type { ChangeFeed } from "../core/change-feed";
import type { ContextFile, FileStore } from "../files/file-store";
import { AppError } from "../core/errors";
import { renameLedgerProject } from "../usage/project-attribution";
import { projectFiles, projects } from "./tables";

const toProjectSummary = (row: Pick<typeof projects.$inferSelect, "id" | "name" | "modelId">): ProjectSummary => ({
  id: row.id,
  name: row.name,
  modelId: row.modelId,
});

export class ProjectStore {
  constructor(private readonly deps: { db: Database; files: FileStore; changeFeed: ChangeFeed }) {}

  list(): ProjectSummary[] {
    return this.deps.db
      .select({ id: projects.id, name: projects.name, modelId: projects.modelId })
      .from(projects)
      .orderBy(sql`name collate nocase`)
      .all()
      .map(toProjectSummary);
  }

  find(id: string | null | undefined) {
    return id ? this.deps.db.select().from(projects).where(eq(projects.id, id)).get() : undefined;
  }

  get(id: string): Project {
    const row = this.find(id);
    if (!row) throw new AppError("NOT_FOUND", "This project does not exist, or was deleted.");
    return {
      ...toProjectSummary(row),
      createdAt: row.createdAt,
      instructions: row.instructions,
      files: this.listFiles(id).map((file) => this.deps.files.getAttachment(file)),
    };
  }

  loadFiles(id: string): ContextFile[] {
    return this.listFiles(id).map((file) => this.deps.files.load(file));
  }

  /** Creates a project. The client generates `id`, which makes the call idempotent. */
  create(id: string, name: string, createdAt = Date.now()): void {
    if (this.list().length >= MAX_PROJECTS)
      throw new AppError("TOO_LARGE", `There are ${MAX_PROJECTS} projects already. Delete one first.`);
    this.deps.db.insert(projects).values({ id, name, createdAt }).onConflictDoNothing().run();
    this.deps.changeFeed.publish(() => ({ type: "workspace.changed" }));
  }

  update(id: string, { addFiles = [], removeFileId, removeFileName, ...changes }: ProjectChanges): void {
    const { db, files, changeFeed } = this.deps;
    const { files: existingFiles, name } = this.get(id);
    const addedFiles = addFiles.filter(
      (file) => !existingFiles.some((existingFile) => getAttachmentKey(existingFile) === getAttachmentKey(file)),
    );
    if (existingFiles.length + addedFiles.length > MAX_FILES_PER_MESSAGE)
      throw new AppError("TOO_LARGE", `A project takes ${MAX_FILES_PER_MESSAGE} files. Remove some first.`);
    db.transaction(() => {
      db.update(projects)
        .set({ id, name: changes.name, instructions: changes.instructions, modelId: changes.modelId })
        .where(eq(projects.id, id))
        .run();
      if (changes.name !== undefined && changes.name !== name) renameLedgerProject(db, name, changes.name);
      if (removeFileId)
        db.delete(projectFiles)
          .where(
            and(
              eq(projectFiles.projectId, id),
              eq(projectFiles.fileId, removeFileId),
              removeFileName ? eq(projectFiles.name, removeFileName) : undefined,
            ),
          )
          .run();
      for (const file of addedFiles)
        db.insert(projectFiles)
          .values({ projectId: id, fileId: files.load(file).id, name: file.name })
          .onConflictDoNothing()
          .run();
      files.releaseLeases(addFiles);
    });
    changeFeed.publish(() => ({ type: "workspace.changed" }));
  }

  /** Deletes the project `id`. Its conversations are kept, with `projectId` set to null. */
  delete(id: string): void {
    const { db, changeFeed } = this.deps;
    db.transaction(() => {
      db.update(conversations)
        .set({ projectId: null, revision: sql`revision + 1` })
        .where(eq(conversations.projectId, id))
        .run();
      db.delete(projects).where(eq(projects.id, id)).run();
    });
    changeFeed.publish(() => ({ type: "anything.changed" }));
  }

  private listFiles(id: string) {
    return this.deps.db
      .select({ id: projectFiles.fileId, name: projectFiles.name })
      .from(projectFiles)
      .where(eq(projectFiles.projectId, id))
      .orderBy(sql`rowid`)
      .all();
  }
}
