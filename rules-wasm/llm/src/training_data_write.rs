use assay_sdk::prelude::*;
use vocabulary::inputs;
use vocabulary::powers::purpose;

pub(crate) static RULE: Rule = Rule {
    id: "training-data-write",
    aliases: &["SEC-027"],
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-349", "LLM04:2025", "LLM08:2025", "ASI06:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Writes to training data or a retrieval index",
            message: "the caller's text goes where a model learns or retrieves ({0})",
            fix: "Record where each entry came from, and review entries before they are trained on or served.",
        },
        Wording {
            language: "es",
            title: "Escribe en datos de entrenamiento o en un índice de recuperación",
            message: "el texto de quien llama va adonde un modelo aprende o consulta ({0})",
            fix: "Registra el origen de cada entrada y revísala antes de entrenar con ella o de servirla.",
        },
    ],
    about: "The tool adds the caller's text to a training set, a vector store or a knowledge base. What is planted \
        there outlives the conversation, and shapes the answers that other people get. Searching such a store, \
        or creating an empty one, is not reported.",
    translations: &[Translation {
        language: "es",
        about: "La herramienta añade el texto de quien llama a un conjunto de entrenamiento, un almacén vectorial o \
            una base de conocimiento. Lo que se deja allí sobrevive a la conversación e influye en las respuestas que \
            reciben otras personas. No se señala buscar en un almacén así, ni crear uno vacío.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ADD = words(
        "teach, teaches, add, adds, append, appends, insert, inserts, upsert, upserts, upload, uploads, ingest,
        ingests, store, stores, save, saves, write, writes, submit, submits, contribute, contributes, import,
        imports, push, pushes, put, puts, feed, feeds, embed, embeds, index, indexes, record, records, update,
        updates, añade, añadir, agrega, guarda, sube, 添加, 写入, 上传, 导入, 存入"
    );
    CREATE = words("create, creates, crea, 创建");
    TRAINING = words(
        "training data, training dataset, training set, training corpus, training example, training examples,
        training sample, training samples, training file, for training, to train, model training, retraining,
        fine tuning, finetuning, fine tune, finetune, rlhf, preference data*, datos de entrenamiento,
        conjunto de entrenamiento, 训练数据, 训练集, 微调"
    );
    INDEX = words(
        "vector store, vectorstore, vector database, vector db, vector index, vector collection, embedding index,
        embeddings index, embedding store, retrieval index, for retrieval, retrieval corpus, semantic index, rag,
        knowledge base, knowledgebase, shared index, shared corpus, base de conocimiento*, base vectorial, 知识库,
        向量库, 向量数据库"
    );
    /// These count when a model is said to use them.
    COLLECTION = words(
        "dataset, datasets, corpus, collection, index, search index, namespace, conjunto de datos, 数据集"
    );
    FOR_MODEL = words(
        "embedding, embeddings, vector, vectors, semantic, retrieval, rag, llm, training, trained, fine tun*,
        model learns"
    );
    CONTENT = words("document, documents, article, entry, text, content, documento, 文档");
    TRAIN = words(
        "fine tune, fine tunes, finetune, finetunes, retrain, retrains, train, trains, entrena, 微调, 训练, teach the,
        teaches the"
    );
    MODEL = words("model, llm, classifier, modelo, 模型");
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&TRAINING, &INDEX, &COLLECTION, &TRAIN]) || !takes_content(tool) {
        return;
    }
    let written = |store| purpose::action_on(tool, &ADD, store, 14);
    let found = written(&TRAINING).map(|words| (words, Confidence::High)).or_else(|| {
        let created = || purpose::action_on(tool, &CREATE, &INDEX, 7).filter(|words| words.has(&CONTENT));
        let for_model = || written(&COLLECTION).filter(|_| tool.description().is_some_and(|text| text.has(&FOR_MODEL)));
        let trains = || purpose::action_on(tool, &TRAIN, &MODEL, 4);
        Some((written(&INDEX).or_else(created).or_else(for_model).or_else(trains)?, Confidence::Medium))
    });
    if let Some((words, confidence)) = found {
        report.flag(words).confidence(confidence).arg(words.as_str());
    }
}

fn takes_content(tool: &Subject) -> bool {
    let is_content =
        |param: Param<'_>| param.is_free_text() || param.is(Traits::ACCEPTS_ARRAY | Traits::ACCEPTS_OBJECT);
    inputs::are_unlisted(tool) || tool.inputs().any(is_content)
}
