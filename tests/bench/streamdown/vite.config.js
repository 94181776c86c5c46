import tailwind from "@tailwindcss/vite";

export default {
  plugins: [tailwind()],
  logLevel: "warn",
  build: { chunkSizeWarningLimit: 1e5, reportCompressedSize: false },
};
