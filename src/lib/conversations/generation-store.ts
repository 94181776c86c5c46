import { eq, getTableColumns, sql } from "drizzle-orm";
import { isRunning } from "@/protocol/generation";
import { getShortModelName, type ModelDefinition } from "@/protocol/models";
import type { Database } from "../db/database";
import { buildInCondition } from "../db/in-condition";
import { prepareInsert } from "../db/prepare-insert";
import { sanitizeText } from "../db/sanitize-text";
import { AppError } from "../core/errors";
import { savedReasoningSql } from "./chunk-sql";
import { generationChunks, generations, type GenerationRow } from "./tables";

export type GenerationProgress = Partial<
  Pick<
    GenerationRow,
    | "status"
    | "finishReason"
    | "error"
    | "firstTokenMs"
    | "reasoningMs"
    | "durationMs"
    | "citations"
    | "reasoning"
    | "notes"
  >
>;

export type GenerationHeader = Omit<GenerationRow, "reasoning"> & { hasReasoning: boolean };

export type OutputChunk = Pick<typeof generationChunks.$inferSelect, "text" | "reasoning">;

export const ANSWER_NOT_FOUND_MESSAGE = "That answer does not exist, or was deleted.";

/** Returns the name of the generation's model without its provider prefix. */
export const getGenerationModelName = (row: Pick<GenerationRow, "modelName" | "provider">) =>
  getShortModelName({ name: row.modelName, provider: row.provider });

export class GenerationStore {
  private readonly findQuery;
  private readonly insertRow;

  constructor(private readonly db: Database) {
    this.findQuery = db
      .select({ ...getTableColumns(generations), reasoning: savedReasoningSql })
      .from(generations)
      .where(eq(generations.id, sql.placeholder("id")))
      .prepare();
    this.insertRow = prepareInsert<Partial<GenerationRow>>(db, generations, getTableColumns(generations));
  }

  create(
    id: string,
    conversationId: string,
    model: Pick<ModelDefinition, "id" | "name" | "provider">,
    notes: string[] = [],
    mergedIds?: string[],
  ): void {
    this.insertRow({
      id,
      conversationId,
      status: "queued",
      notes,
      mergedIds,
      citations: [],
      reasoning: "",
      createdAt: Date.now(),
      openrouterModelId: model.id,
      modelName: model.name,
      provider: model.provider,
    });
  }

  /** Copies the generation `sourceId` to `id`. A running generation is copied as cancelled, with its output so far. */
  copy(sourceId: string, id: string, conversationId: string): void {
    const row = this.find(sourceId);
    if (!row) return;
    const status = isRunning(row.status) ? "cancelled" : row.status;
    this.insertRow({ ...row, id, conversationId, status, mergedIds: null, originId: row.originId ?? row.id });
  }

  find(id: string): GenerationRow | undefined {
    return this.findQuery.get({ id });
  }

  get(id: string): GenerationRow {
    const row = this.find(id);
    if (!row) throw new AppError("NOT_FOUND", ANSWER_NOT_FOUND_MESSAGE);
    return row;
  }

  /** Writes `progress` to the generation `id`. Returns false if the generation was deleted. */
  update(id: string, progress: GenerationProgress): boolean {
    return this.db.update(generations).set(progress).where(eq(generations.id, id)).run().changes > 0;
  }

  appendChunk(generationId: string, { text, reasoning }: OutputChunk): void {
    const chunk = { generationId, text: sanitizeText(text), reasoning: sanitizeText(reasoning) };
    this.db.insert(generationChunks).values(chunk).run();
  }

  deleteChunks(generationId: string): void {
    this.db.delete(generationChunks).where(eq(generationChunks.generationId, generationId)).run();
  }

  addNote(id: string, note: string): void {
    const notes = [...(this.find(id)?.notes ?? []), note];
    this.db.update(generations).set({ notes }).where(eq(generations.id, id)).run();
  }

  listUnfinished(): Pick<GenerationRow, "id" | "conversationId" | "status" | "modelName" | "provider">[] {
    const { id, conversationId, status, modelName, provider } = getTableColumns(generations);
    return this.db
      .select({ id, conversationId, status, modelName, provider })
      .from(generations)
      .where(sql`status in ('queued', 'starting', 'streaming')`)
      .all();
  }

  /** Returns the generations `ids` without their reasoning text, which can be larger than the answer. */
  findManyWithoutReasoning(ids: string[]): GenerationHeader[] {
    const { reasoning: _, ...columns } = getTableColumns(generations);
    const hasReasoning =
      sql`octet_length(reasoning) > 0 or exists (select 1 from generation_chunks c where c.generation_id = generations.id and c.reasoning != '')`.mapWith(
        Boolean,
      );
    return this.db
      .select({ ...columns, hasReasoning })
      .from(generations)
      .where(buildInCondition(generations.id, ids))
      .all();
  }
}
