import type { ProjectChanges } from "@/protocol/projects";
import { ROUTES } from "@/protocol/routes";
import { ConfirmSheet, NameSheet, NAME_SHEET_DEFAULTS } from "@/ui/lazy-sheets";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { navigate } from "@/client/routing/navigation";
import { showSheet } from "@/ui/sheet-host";
import { Loading } from "../layout/loading";
import { showErrorToast } from "@/client/api/error-reporting";
import { InstructionsField } from "../settings/instructions-field";
import { ModelSetting } from "../settings/model-setting";
import { Section } from "@/ui/section";
import { Page } from "../layout/page";
import { useWorkspace } from "@/client/stores/workspace-store";
import { deleteProject, getProjectQuery, updateProject } from "@/client/api/resources/projects";
import { startProjectConversation } from "@/client/actions/start-project-conversation";
import { useApiQuery } from "@/client/sync/query-hooks";
import { ProjectConversations } from "./project-conversations";
import { ProjectFiles } from "./project-files";

export default function ProjectPage({ id }: { id: string }) {
  const { projects } = useWorkspace();
  const { data: project, errorMessage } = useApiQuery(getProjectQuery(id));
  if (!project)
    return (
      <Page title={projects.find((candidate) => candidate.id === id)?.name ?? "Project"}>
        {errorMessage ? <Alert>{errorMessage}</Alert> : <Loading />}
      </Page>
    );

  const saveProject = (changes: ProjectChanges) =>
    updateProject(id, changes).then(
      () => true,
      (error: unknown) => {
        showErrorToast(error);
        return false;
      },
    );
  const openRenameSheet = () =>
    showSheet(NameSheet, {
      ...NAME_SHEET_DEFAULTS,
      title: "Rename project",
      name: project.name,
      onSave: (name) => void saveProject({ name }),
    });
  const confirmDeleteProject = () =>
    showSheet(ConfirmSheet, {
      title: "Delete this project?",
      consequence: "Its instructions and files are erased for good. Its conversations stay, in no project.",
      action: "Delete project",
      onConfirm: () =>
        void deleteProject(id).then(() => navigate(ROUTES.home.build(), { replace: true }), showErrorToast),
    });

  return (
    <Page title={project.name}>
      <Button primary onClick={() => startProjectConversation(id)}>
        New conversation here
      </Button>
      <ProjectConversations projectId={id} />
      <Section title="Instructions">
        <InstructionsField
          name={`project-${id}`}
          label="The project's instructions"
          placeholder="Added to those in Settings"
          savedValue={project.instructions}
          onSave={(instructions) => saveProject({ instructions })}
        />
      </Section>
      <ProjectFiles project={project} onSave={saveProject} />
      <Section title="Project">
        <ModelSetting
          name="Starts on"
          placeholder="The default model"
          modelId={project.modelId}
          onChange={(modelId) => void saveProject({ modelId })}
        />
        <div className="row">
          <Button className="grow" onClick={openRenameSheet}>
            Rename
          </Button>
          <Button className="grow" onClick={confirmDeleteProject}>
            Delete
          </Button>
        </div>
      </Section>
    </Page>
  );
}
