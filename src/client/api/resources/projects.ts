import type { ConversationList } from "@/protocol/conversation";
import type { Project, ProjectChanges } from "@/protocol/projects";
import { fetchJson } from "../http-client";
import { defineJsonQuery, setQueryData } from "../query-client";

const getProjectUrl = (id: string) => `/api/projects/${id}`;

export const getProjectQuery = (id: string) => defineJsonQuery<Project>("project", getProjectUrl(id));

export const getProjectConversationsQuery = (projectId: string, cursor?: string) =>
  defineJsonQuery<ConversationList>(
    "projectConversations",
    `/api/conversations?projectId=${projectId}${cursor ? `&cursor=${cursor}` : ""}`,
  );

export async function updateProject(id: string, body: ProjectChanges): Promise<void> {
  setQueryData(getProjectQuery(id), await fetchJson<Project>(getProjectUrl(id), { method: "PATCH", body }));
}

export const deleteProject = (id: string) => fetchJson(getProjectUrl(id), { method: "DELETE" });
