import { ROUTES } from "@/protocol/routes";
import { NameSheet, NAME_SHEET_DEFAULTS } from "@/ui/lazy-sheets";
import { navigate } from "@/client/routing/navigation";
import { showSheet } from "@/ui/sheet-host";
import { createProject } from "@/client/actions/create-project";

export function openNewProjectSheet(onCreated = (id: string) => navigate(ROUTES.project.build(id))): void {
  const id = crypto.randomUUID();
  showSheet(NameSheet, {
    ...NAME_SHEET_DEFAULTS,
    title: "New project",
    action: "Create project",
    onSave: (name) => createProject({ id, name }, onCreated),
  });
}
