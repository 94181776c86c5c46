import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { files } from "../files/tables";

export const projects = sqliteTable("projects", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  modelId: text("model_id"),
  createdAt: integer("created_at").notNull(),
  instructions: text("instructions").notNull().default(""),
});

export const projectFiles = sqliteTable(
  "project_files",
  {
    projectId: text("project_id")
      .notNull()
      .references(() => projects.id, { onDelete: "cascade" }),
    fileId: text("file_id")
      .notNull()
      .references(() => files.id),
    name: text("name").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.projectId, table.fileId, table.name] }),
    index("project_files_by_file").on(table.fileId),
  ],
);
