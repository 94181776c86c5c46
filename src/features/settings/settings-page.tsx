import { useState, type UIEvent } from "react";
import { SegmentedControl } from "@/ui/segmented-control";
import { AgentSections } from "./agent-sections";
import { BackupSection } from "./backup-section";
import { ImportExportSection } from "../import-export/import-export-section";
import { NotificationSection } from "./notification-section";
import { LibrarySections } from "./library-sections";
import { Page } from "../layout/page";
import { AppearanceSection } from "./appearance-section";
import { BudgetSection } from "./budget-section";
import { ContextSections } from "./context-sections";
import { ModelSections } from "./model-sections";
import { SecuritySections } from "./security-sections";
import styles from "./settings-page.module.css";

// `BudgetSection` is first, because the error for a prompt that exceeds the budget links to this page.
const SECTION_GROUPS = {
  General: [BudgetSection, AppearanceSection, NotificationSection],
  Chat: [ModelSections, ContextSections, LibrarySections],
  Agents: [AgentSections],
  Data: [ImportExportSection, BackupSection],
  Access: [SecuritySections],
};
const GROUP_NAMES = Object.keys(SECTION_GROUPS);
// A group becomes active when its top is within 200 px of the top of the scroll container.
const ACTIVE_GROUP_OFFSET_PX = 200;

const findGroupElement = (name: string) => document.getElementById(`settings-${name}`);

const scrollToGroup = (name: string) => findGroupElement(name)?.scrollIntoView();

export default function SettingsPage() {
  const [activeGroup, setActiveGroup] = useState(GROUP_NAMES[0] ?? "");
  const handleScroll = ({ currentTarget: { scrollTop } }: UIEvent) =>
    setActiveGroup(
      (previousGroup) =>
        GROUP_NAMES.findLast(
          (name) => (findGroupElement(name)?.offsetTop ?? 0) <= scrollTop + ACTIVE_GROUP_OFFSET_PX,
        ) ?? previousGroup,
    );
  const groupNavigation = (
    <div className={styles.groupNavigation}>
      <SegmentedControl
        label="Go to"
        options={GROUP_NAMES.map((name) => [name, name] as const)}
        value={activeGroup}
        onChange={scrollToGroup}
        onReselect={scrollToGroup}
      />
    </div>
  );
  return (
    <Page title="Settings" fixedHeader={groupNavigation} onScroll={handleScroll}>
      {Object.entries(SECTION_GROUPS).map(([name, sections]) => (
        <div key={name} id={`settings-${name}`} className={`stack ${styles.group}`}>
          {sections.map((SectionComponent, sectionIndex) => (
            <SectionComponent key={sectionIndex} />
          ))}
        </div>
      ))}
    </Page>
  );
}
