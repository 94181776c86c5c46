import { createAuthenticatedRoute } from "@/lib/http/route";
import { generateProbeEvents } from "@/lib/http/stream-probe";

export const GET = createAuthenticatedRoute(({ streamEvents }) => streamEvents(generateProbeEvents));
