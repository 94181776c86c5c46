import { useState } from "react";
import { ROUTES } from "@/protocol/routes";
import { Icon } from "@/ui/icon";
import { getLinkProps, useLocation } from "@/client/routing/navigation";
import styles from "./project-links.module.css";
import { useWorkspace } from "@/client/stores/workspace-store";

const INITIAL_VISIBLE_COUNT = 4;

export function ProjectLinks({ onNavigate }: { onNavigate?: () => void }) {
  const { projects } = useWorkspace();
  const { path } = useLocation();
  const [showsAll, setShowsAll] = useState(false);
  if (projects.length === 0) return null;
  const visibleProjects =
    showsAll || projects.length === INITIAL_VISIBLE_COUNT + 1 ? projects : projects.slice(0, INITIAL_VISIBLE_COUNT);
  return (
    <div>
      <h2 className="caption">Projects</h2>
      {visibleProjects.map(({ id, name }) => (
        <a
          key={id}
          {...getLinkProps(ROUTES.project.build(id), onNavigate)}
          aria-current={path === ROUTES.project.build(id) ? "page" : undefined}
          className={`row ${styles.project} ${path === ROUTES.project.build(id) ? "raised" : ""}`}
        >
          <Icon name="folder" />
          <bdi className="truncate">{name}</bdi>
        </a>
      ))}
      {visibleProjects.length < projects.length && (
        <button type="button" className={`row muted ${styles.project}`} onClick={() => setShowsAll(true)}>
          <Icon name="more" />
          All {projects.length} projects
        </button>
      )}
    </div>
  );
}
