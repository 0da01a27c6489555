#include "frameworks/onnx/inference.h"

#include "frameworks/onnx/proto.h"

#include <string.h>

typedef struct {
    const char *domain;
    const char *ops;
    // One letter for each output; the last also stands for any further outputs. A digit is the type of that
    // input, `?` is unknown, and `type_of_letter` has the rest.
    const char *outputs;
    // Attributes that, where a node has one, overrule the last letter:
    const char *named_by; // an integer that holds an element code;
    const char *like;     // any of these, whose own contents have the type.
    int before_opset;     // If not 0, the rule is for older opsets, and a later row has the current one.
} rule;

#define ML "ai.onnx.ml"
#define MS "com.microsoft"

// If, Loop, Scan and SequenceMap take their types from their subgraphs, and Constant from its contents: they
// have no row.
static const rule rules[] = {
    {"",
     "Abs Acos Acosh Add AffineGrid Asin Asinh Atan Atanh AveragePool BitShift BitwiseAnd BitwiseNot "
     "BitwiseOr BitwiseXor CausalConvWithState Ceil Celu CenterCropPad Clip Col2Im Compress Concat "
     "ConcatFromSequence Conv ConvTranspose Cos Cosh CumProd CumSum DFT DeformConv DepthToSpace Det Div "
     "Einsum Elu Erf Exp Expand Flatten Floor GRU Gather GatherElements GatherND Gelu Gemm "
     "GlobalAveragePool GlobalLpPool GlobalMaxPool GridSample GroupNormalization HardSigmoid HardSwish "
     "Hardmax Identity InstanceNormalization LRN LSTM LeakyRelu Log LogSoftmax LpNormalization LpPool "
     "MatMul Max MaxRoiPool MaxUnpool Mean MeanVarianceNormalization Min Mish Mod Mul Neg "
     "NegativeLogLikelihoodLoss OptionalGetElement PRelu Pad Pow RNN Range Reciprocal ReduceL1 ReduceL2 "
     "ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum ReduceSumSquare "
     "Relu Reshape Resize ReverseSequence RoiAlign RotaryEmbedding Round STFT Scatter ScatterElements "
     "ScatterND Selu SequenceAt SequenceConstruct SequenceErase SequenceInsert Shrink Sigmoid Sign Sin "
     "Sinh Slice Softmax SoftmaxCrossEntropyLoss Softplus Softsign SpaceToDepth Split SplitToSequence Sqrt "
     "Squeeze Sub Sum Swish Tan Tanh TensorScatter ThresholdedRelu Tile Transpose Trilu Unsqueeze Upsample "
     // Experimental ops that left the standard and live on in ONNX Runtime.
     "Affine Crop DynamicSlice ImageScaler ParametricSoftplus Scale ScaledTanh",
     .outputs = "0"},
    {"", "CastLike RMSNormalization Where", .outputs = "1"},
    {"", "OneHot", .outputs = "2"},
    {"", "QLinearConv QLinearMatMul", .outputs = "7"},
    {"",
     "And Equal Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual Not OptionalHasElement Or RegexFullMatch "
     "Xor",
     .outputs = "b"},
    {"", "ArgMax ArgMin NonMaxSuppression NonZero SequenceLength Shape Size", .outputs = "l"},
    {"", "ConvInteger MatMulInteger", .outputs = "i"},
    {"", "TfIdfVectorizer", .outputs = "f"},
    {"", "ImageDecoder", .outputs = "u"},
    {"", "StringConcat StringNormalizer StringSplit", .outputs = "sl"},
    {"", "MaxPool TopK Unique", .outputs = "0l"},
    {"", "Attention", .outputs = "0020"},
    {"", "BatchNormalization LinearAttention", .outputs = "03"},
    {"", "Dropout", .outputs = "0", .before_opset = 10},
    {"", "Dropout", .outputs = "0b"},
    {"", "DynamicQuantizeLinear", .outputs = "ufu"},
    {"", "DequantizeLinear", .outputs = "1", .named_by = "output_dtype"},
    {"", "QuantizeLinear", .outputs = "q", .named_by = "output_dtype"},
    {"", "BitCast Cast", .outputs = "?", .named_by = "to"},
    {"", "Bernoulli EyeLike RandomNormalLike RandomUniformLike", .outputs = "0", .named_by = "dtype"},
    {"", "RandomNormal RandomUniform SequenceEmpty", .outputs = "f", .named_by = "dtype"},
    {"", "Multinomial", .outputs = "i", .named_by = "dtype"},
    {"", "BlackmanWindow HammingWindow HannWindow MelWeightMatrix", .outputs = "f",
     .named_by = "output_datatype"},
    {"", "LayerNormalization", .outputs = "1f", .named_by = "stash_type", .before_opset = 17},
    {"", "LayerNormalization", .outputs = "0f", .named_by = "stash_type"},
    {"", "SimplifiedLayerNormalization", .outputs = "1f", .named_by = "stash_type"},
    {"", "ConstantOfShape", .outputs = "f", .like = "value"},
    {"", "Optional", .outputs = "0", .like = "type"},

    {ML, "ArrayFeatureExtractor Binarizer DictVectorizer Imputer TreeEnsemble", .outputs = "0"},
    {ML,
     "FeatureVectorizer LinearRegressor Normalizer OneHotEncoder SVMRegressor Scaler TreeEnsembleRegressor "
     "ZipMap",
     .outputs = "f"},
    {ML, "LinearClassifier SVMClassifier TreeEnsembleClassifier", .outputs = "cf"},
    {ML, "CategoryMapper", .outputs = "~"},
    {ML, "LabelEncoder", .outputs = "~", .before_opset = 2},
    {ML, "LabelEncoder", .outputs = "?", .like = "values_floats values_int64s values_strings values_tensor"},
    {"ai.onnx.preview", "FlexAttention", .outputs = "0"},
    {"ai.onnx.preview.training", "Adagrad Adam Momentum", .outputs = "2"},

    {MS,
     "Attention AttnLSTM BiasAdd BiasGelu BiasSoftmax BiasSplitGelu CDist ComplexMul ComplexMulConj "
     "ConvTransposeWithDynamicPads CropAndResize DecoderAttention ExpandDims FastGelu FusedConv FusedGemm "
     "FusedMatMul FusedMatMulActivation GatedRelativePositionBias GatherND Gelu GemmFastGelu GridSample "
     "GroupNorm GroupQueryAttention Inverse Irfft LongformerAttention MatMulBnb4 MatMulNBits MaxpoolWithMask "
     "MoE MultiHeadAttention NhwcConv NhwcFusedConv NhwcMaxPool PackedAttention PackedMultiHeadAttention "
     "Pad QLinearAdd QLinearAveragePool QLinearGlobalAveragePool QLinearLeakyRelu QLinearMul "
     "QLinearReduceMean QLinearSigmoid QLinearSoftmax QuickGelu Range RelativePositionBias RestorePadding "
     "Rfft RotaryEmbedding SkipGroupNorm SparseAttention TorchEmbedding TransposeMatMul Trilu UnfoldTensor",
     .outputs = "0"},
    {MS, "DequantizeLinear QLinearConcat QLinearWhere SparseToDenseMatMul", .outputs = "1"},
    {MS, "GatherBlockQuantized MatMulIntegerToFloat QAttention", .outputs = "2"},
    {MS, "QLinearConv", .outputs = "7"},
    {MS, "QuantizeLinear", .outputs = "q"},
    {MS, "QGemm", .outputs = "g"},
    {MS, "DynamicQuantizeLSTM DynamicQuantizeMatMul MatMulFpQ4 NGramRepeatBlock WordConvEmbedding",
     .outputs = "f"},
    {MS, "SkipLayerNormalization SkipSimplifiedLayerNormalization", .outputs = "0ff0"},
    {MS, "EmbedLayerNormalization", .outputs = "2i2"},
    {MS, "QEmbedLayerNormalization", .outputs = "fi"},
    {MS, "BeamSearch GreedySearch Sampling WhisperBeamSearch", .outputs = "i?"},
    {MS, "BiasDropout", .outputs = "0b"},
    {MS, "RemovePadding", .outputs = "0i"},
    {MS, "Unique", .outputs = "0l"},
    {MS, "Tokenizer", .outputs = "s"},
    {"com.microsoft.nchwc",
     "AveragePool Conv GlobalAveragePool GlobalMaxPool MaxPool ReorderInput ReorderOutput Upsample",
     .outputs = "0"},
};

char **sp_onnx_op_names(void) {
    g_autoptr(GString) names = g_string_new("Constant If Loop Scan SequenceMap");
    for (const rule *row = rules; row < rules + G_N_ELEMENTS(rules); row++)
        if (!*row->domain)
            g_string_append_printf(names, " %s", row->ops);
    return g_strsplit(names->str, " ", -1);
}

sp_use *sp_onnx_add_use(sp_builder *builder, const char *domain, const char *name, int opset) {
    sp_use *use = sp_builder_add_use(builder, g_str_equal(domain, SP_ONNX_DOMAIN) ? "" : domain, name, opset);
    if (g_str_equal(use->op, "Where")) // Its first input is the condition.
        use->data_input = 1;
    if (g_str_equal(use->op, "ConstantOfShape")) // Its one input is a shape.
        use->data_input = -1;
    return use;
}

static bool has_word(const char *words, const char *word) {
    size_t size = strlen(word);
    for (const char *at = words; size && (at = strstr(at, word)); at += size)
        if ((at == words || at[-1] == ' ') && (at[size] == ' ' || !at[size]))
            return !strchr(word, ' ');
    return false;
}

static const rule *find_rule(const sp_use *use) {
    for (const rule *row = rules; row < rules + G_N_ELEMENTS(rules); row++)
        if (g_str_equal(row->domain, use->domain) && has_word(row->ops, use->name) &&
            (!row->before_opset || use->version < row->before_opset))
            return row;
    return NULL;
}

static sp_type_set input_or(const sp_use *use, size_t index, sp_type if_omitted) {
    sp_type_set types = sp_use_input_types(use, index);
    return types ? types : SP_TYPE_BIT(if_omitted);
}

static sp_type swap_string_and_int64(sp_type_set types) {
    if (types == SP_TYPE_BIT(SP_TYPE_STRING))
        return SP_TYPE_INT64;
    return types == SP_TYPE_BIT(SP_TYPE_INT64) ? SP_TYPE_STRING : SP_TYPE_UNKNOWN;
}

static bool has_string_labels(sp_builder *builder, GHashTable *attributes) {
    const rt_pb_cursor *labels = g_hash_table_lookup(attributes, "classlabels_strings");
    return labels && sp_builder_pb_bytes(builder, *labels, ONNX_ATTRIBUTE_STRINGS).at;
}

static sp_type_set type_of_letter(sp_builder *builder, const sp_use *use, GHashTable *attributes,
                                  char letter) {
    static const sp_type fixed['z' + 1] = {
        ['b'] = SP_TYPE_BOOL,  ['f'] = SP_TYPE_FLOAT32, ['i'] = SP_TYPE_INT32,
        ['l'] = SP_TYPE_INT64, ['s'] = SP_TYPE_STRING,  ['u'] = SP_TYPE_UINT8,
    };
    if (g_ascii_isdigit(letter))
        return input_or(use, (size_t)(letter - '0'), SP_TYPE_UNKNOWN);
    switch (letter) {
    case 'q': // Quantized like the zero point, which is optional.
        return input_or(use, 2, SP_TYPE_UINT8);
    case 'g': // QGemm gives floats unless it has an output zero point.
        return input_or(use, 8, SP_TYPE_FLOAT32);
    case 'c': // A classifier's labels.
        return SP_TYPE_BIT(has_string_labels(builder, attributes) ? SP_TYPE_STRING : SP_TYPE_INT64);
    case '~':
        return SP_TYPE_BIT(swap_string_and_int64(sp_use_input_types(use, 0)));
    default:
        return SP_TYPE_BIT(fixed[(size_t)letter]);
    }
}

// Returns 0 where no attribute has a say.
static sp_type_set type_from_attributes(sp_builder *builder, const rule *row, GHashTable *attributes) {
    const rt_pb_cursor *attribute = row->named_by ? g_hash_table_lookup(attributes, row->named_by) : NULL;
    if (attribute) {
        uint64_t code = sp_builder_pb_number(builder, *attribute, ONNX_ATTRIBUTE_INT);
        return code ? sp_onnx_types_of_code(code) : 0;
    }
    if (!row->like)
        return 0;
    g_auto(GStrv) names = g_strsplit(row->like, " ", -1);
    for (char **name = names; *name; name++)
        if ((attribute = g_hash_table_lookup(attributes, *name)))
            return sp_onnx_read_attribute(builder, *attribute);
    return 0;
}

void sp_onnx_infer_outputs(sp_builder *builder, const sp_use *use, GHashTable *attributes) {
    const rule *row = find_rule(use);
    if (!row)
        return;
    size_t last = strlen(row->outputs) - 1;
    sp_type_set overruling = type_from_attributes(builder, row, attributes);
    for (size_t i = 0; i < use->output_count; i++) {
        sp_tensor *output = use->outputs[i];
        if (output && output->types == SP_TYPES_UNKNOWN)
            output->types = overruling && i >= last
                                ? overruling
                                : type_of_letter(builder, use, attributes, row->outputs[MIN(i, last)]);
    }
}
