import { idParams } from "@/lib/http/input";
import { ownerRoute } from "@/lib/http/route";

export const POST = ownerRoute(({ app, params }) => app.answers.stop(params(idParams).id));
