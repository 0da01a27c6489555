#!/usr/bin/env bash
# Each op in a typed list is read, or the list is refused with the line.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
reads() { # TEXT OPS
    printf %b "$1" >ops.txt
    sizeprof ops ops.txt --format json >out.json
    expect_json out.json '[.ops[].op] | join(",")' "$2"
}
refuses() { # TEXT MESSAGE
    printf %b "$1" >ops.txt
    expect_status 2 sizeprof ops ops.txt
    expect_text stderr "$2"
}
reads 'Conv // backbone\nRelu // see a.onnx\nAdd // used by:\n' Add,Conv,Relu
# shellcheck disable=SC2016
reads '```Conv, Relu```\nAdd\n' Add,Conv,Relu
reads 'Ops of models/tiny.onnx\n/home/me/tiny\nops:\n- Conv\nHead:\n- Add\n' Add,Conv
refuses 'Conv, Relu, \\\nAdd\n' 'line 1: '
refuses 'Conv/Relu\nAdd\n' "line 1: 'Conv/Relu' is not"
refuses 'Mine:\nYours:\nAdd\n' "line 1: nothing stands under the heading 'Mine:'"
refuses 'ops:\nAdd\nMine:\n' 'line 3: nothing stands under'
refuses 'Convolution\nPooling:\nReLU\n' "line 2: 'Pooling:' may be an op or a heading"
refuses 'aten::add.Tensor:\naten::relu\n' "line 1: 'aten::add.Tensor:' may be an op"
refuses 'Conv\nRelu:\nAdd\n' "line 2: 'Relu:' is laid out as a title, but names ops"
refuses 'Conv Relu:\nAdd\n' 'but names ops'
refuses 'Conv Relu\nai.onnx;17;Add\n' "line 1: 'Conv Relu' is laid out as a title"
refuses 'ai.onnx;17;Add\nConv:\n' "line 2: 'Conv:' is laid out as a title"
reads 'Conv layers:\nConv\nAdd\n' Add,Conv
refuses 'Conv/Relu\nai.onnx;17;Add\n' 'line 1: expected DOMAIN'
refuses 'ai.onnx 17 Conv\nai.onnx;17;Add\n' 'line 1: expected DOMAIN'
refuses 'ai.onnx;17;Add\nConv / Relu\n' 'line 2: expected DOMAIN'

# What ONNX Runtime's own parser takes.
reads '\n\n  com.microsoft ; +1 ; Gelu ,, FusedConv,\n' com.microsoft:FusedConv,com.microsoft:Gelu
reads 'ai.onnx;21;DequantizeLinear{"inputs": {"0": ["Int4x2"]}} ,Add {}\n' Add,DequantizeLinear
reads 'ai.onnx;17;\nai.onnx.ml;1;ZipMap{"outputs": {"0": ["std::map<int64_t,float>"]}}\n' ai.onnx.ml:ZipMap
reads 'example.com/ops;1;3DConv\n' example.com/ops:3DConv
refuses '!no_ops_specified_means_all_ops_are_required\nai.onnx;17;\n' 'the config names no op'
refuses 'my domain;1;Op\n' "'my domain' is not a domain's name"
