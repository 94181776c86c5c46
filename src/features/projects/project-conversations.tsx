import { useState } from "react";
import { Button } from "@/ui/buttons";
import { ConversationListItem } from "../conversation-list/conversation-list";
import { Loading } from "../layout/loading";
import { getProjectConversationsQuery } from "@/client/api/resources/projects";
import { useApiQuery } from "@/client/sync/query-hooks";

/** Renders one page of the project's conversations, and recursively the next page after "Show older" is pressed. */
export function ProjectConversations({ projectId, cursor }: { projectId: string; cursor?: string }) {
  const [showsNextPage, setShowsNextPage] = useState(false);
  const { data: page, errorMessage } = useApiQuery(getProjectConversationsQuery(projectId, cursor));
  if (!page) return <Loading error={errorMessage} />;
  const { conversations, nextCursor } = page;
  return (
    <>
      {conversations.length > 0 && (
        <ul aria-label="In this project" style={{ padding: 0, listStyle: "none" }}>
          {conversations.map((conversation) => (
            <ConversationListItem key={conversation.id} conversation={conversation} />
          ))}
        </ul>
      )}
      {nextCursor &&
        (showsNextPage ? (
          <ProjectConversations projectId={projectId} cursor={nextCursor} />
        ) : (
          <Button onClick={() => setShowsNextPage(true)}>Show older</Button>
        ))}
    </>
  );
}
