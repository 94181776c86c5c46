// Reference page for benchmark rows 3 and 4: Streamdown, with deltas batched every 50 ms. Open it with
// ?upstream=<url>&key=<key>&model=<id>.
import { code } from "@streamdown/code";
import { createMathPlugin } from "@streamdown/math";
import { useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import { Streamdown } from "streamdown";
import "katex/dist/katex.min.css";
import "streamdown/styles.css";
import "./page.css";

const plugins = { code, math: createMathPlugin({ singleDollarTextMath: true }) };
const { upstream, key, model } = Object.fromEntries(new URLSearchParams(location.search));

async function streamCompletion(content, onDelta) {
  const body = JSON.stringify({ model, stream: true, messages: [{ role: "user", content }] });
  const response = await fetch(`${upstream}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${key}` },
    body,
  });
  let buffer = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    const events = (buffer + chunk).split("\n\n");
    buffer = events.pop();
    for (const event of events)
      if (event.startsWith("data: {")) onDelta(JSON.parse(event.slice(6)).choices[0]?.delta.content ?? "");
  }
}

function Page() {
  const [text, setText] = useState("");
  const [isStreaming, setIsStreaming] = useState(false);
  const answerRef = useRef();
  useEffect(
    () =>
      new ResizeObserver(() => {
        answerRef.current.parentElement.scrollTop = 1e9;
      }).observe(answerRef.current),
    [],
  );

  async function handleKeyDown(event) {
    if (event.key !== "Enter") return;
    event.preventDefault();
    setIsStreaming(true);
    let receivedText = "",
      timer;
    await streamCompletion(event.target.value, (delta) => {
      receivedText += delta;
      timer ??= setTimeout(() => {
        timer = null;
        setText(receivedText);
      }, 50);
    });
    setText(receivedText);
    setIsStreaming(false);
  }

  return (
    <>
      <main aria-busy={isStreaming}>
        <article ref={answerRef}>
          <Streamdown plugins={plugins} isAnimating={isStreaming}>
            {text}
          </Streamdown>
        </article>
      </main>
      <textarea onKeyDown={handleKeyDown} />
    </>
  );
}

createRoot(document.getElementById("root")).render(<Page />);
