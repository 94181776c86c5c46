import { getBackupStatus } from "@/lib/backup/backup-list";
import { createAuthenticatedRoute } from "@/lib/http/route";

export const GET = createAuthenticatedRoute(({ app }) => getBackupStatus(app.config));
export const POST = createAuthenticatedRoute(({ app }) => app.jobRunner.runBackup());
