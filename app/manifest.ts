import type { MetadataRoute } from "next";
import { RESUME_QUERY } from "@/protocol/offline";
import { ROUTES } from "@/protocol/routes";
import { THEME_COLORS } from "@/ui/appearance";

export default function createManifest(): MetadataRoute.Manifest {
  return {
    id: "/",
    name: "chat.spboucher.ai",
    short_name: "Chat",
    description: "A private chat app over every OpenRouter model.",
    start_url: ROUTES.home.build() + RESUME_QUERY,
    scope: "/",
    display: "standalone",
    theme_color: THEME_COLORS.dark,
    background_color: THEME_COLORS.dark,
    icons: [192, 512].flatMap((size) =>
      (["any", "maskable"] as const).map((purpose) => ({
        src: `/icons/${purpose}-${size}.png`,
        sizes: `${size}x${size}`,
        type: "image/png",
        purpose,
      })),
    ),
  };
}
