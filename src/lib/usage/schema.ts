import { z } from "zod";
import { USAGE_RANGES } from "@/protocol/usage";
import { timeZoneSchema } from "../core/validation";
import { getServerTimeZone } from "./calendar";

export const usageQuerySchema = z.object({
  range: z.enum(USAGE_RANGES).default("30d"),
  tz: timeZoneSchema.default(getServerTimeZone),
});
