import { expect, test } from "vitest";
import { PromptMeasurer } from "@/lib/agent-proxy/prompt-measurement";
import { RequestPricingService } from "@/lib/agent-proxy/request-pricing-service";
import { convertUpload } from "@/lib/files/convert";
import { RequestBody } from "@/lib/api-formats/request-body";
import { API_FORMATS } from "@/lib/api-formats/api-formats";

const model = { id: "test/model", contextLength: 200_000, metadata: {}, capabilities: { tools: true } };
const pricingService = new RequestPricingService({ measurer: new PromptMeasurer(convertUpload) });

test.for([
  [undefined, true],
  [null, true],
  ["auto", true],
  [{ type: "auto" }, true],
  [{ type: "none" }, true],
  [{ type: "web_search" }, false],
  [{ type: "tool", name: "web_search" }, false],
])(
  "with tool_choice %j, isSearchOptional is %s for a search tool among other tools",
  async ([toolChoice, expected]) => {
    const tools = [{ type: "web_search" }, { type: "function", name: "read_file" }];
    const body = new RequestBody(Buffer.from(JSON.stringify({ input: "Hello", tools, tool_choice: toolChoice })));
    expect((await pricingService.priceRequest(body, API_FORMATS.responses, model)).isSearchOptional).toBe(expected);
  },
);
