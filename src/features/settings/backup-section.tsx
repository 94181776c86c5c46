import { formatBytes } from "@/protocol/format";
import { Alert } from "@/ui/indicators";
import { Button } from "@/ui/buttons";
import { DescriptionList } from "@/ui/description-list";
import { formatDateTime } from "@/ui/date-format";
import { Loading } from "../layout/loading";
import { Section } from "@/ui/section";
import { backupStatusQuery, createBackup } from "@/client/api/resources/backup";
import { useApiMutation, useApiQuery } from "@/client/sync/query-hooks";

export function BackupSection() {
  const { data: status, errorMessage } = useApiQuery(backupStatusQuery);
  const backupMutation = useApiMutation(createBackup);
  return (
    <Section title="Backup">
      {status ? (
        <DescriptionList
          items={[
            ["Last backup", status.last ? formatDateTime(status.last.takenAt) : "never"],
            ["Size", status.last && formatBytes(status.last.bytes)],
          ]}
        />
      ) : (
        <Loading error={errorMessage} />
      )}
      {backupMutation.errorMessage ? (
        <Alert isLive>{backupMutation.errorMessage}</Alert>
      ) : (
        status?.overdue && (
          <Alert>
            <b>A backup is overdue.</b> Back up now, and run “spchat doctor” on the server to see why none was made
            overnight.
          </Alert>
        )
      )}
      <Button disabled={backupMutation.isPending} onClick={() => backupMutation.mutate()}>
        {backupMutation.isPending ? "Backing up…" : "Back up now"}
      </Button>
    </Section>
  );
}
