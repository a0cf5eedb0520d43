#!/usr/bin/env bash
# A bad model or prompt gives status 2 and its cause, with or without a GPU. A good one is used.
set -u
# shellcheck source=tests/expect.sh
source "$(dirname "$0")/../expect.sh"
lesson=$1
tiny=$(dirname "$0")/../../data/tiny_gpt2

# spoilt FILE CAUSE COMMAND...: passes one of the model's files through the command.
spoilt() {
  rm -rf model && cp -r "$tiny" model
  LC_ALL=C "${@:3}" <"$tiny/$1" >"model/$1"
  expect 2 "$2" "$lesson" --model model
}

pointer=$'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 548105171'
spoilt model.safetensors "Git LFS pointer" echo "$pointer"
spoilt vocab.json "Git LFS pointer" echo "$pointer"
spoilt model.safetensors "cut off" head -c 500000
spoilt model.safetensors "cut off" head -c 100
spoilt model.safetensors "outside the file" sed 's/826368,1088512/926368,1188512/'
spoilt config.json "cut off" head -c 100
spoilt vocab.json "cut off" head -c 5000
spoilt merges.txt "cut off" head -n 300
spoilt merges.txt "merges.txt, line 3" sed '3s/ /  /'
spoilt config.json 'model_type is "bert".* another architecture' sed 's/"gpt2"/"bert"/'
spoilt config.json "n_head is 4" sed 's/"n_head": 2/"n_head": 4/'
spoilt config.json "no tensor transformer.h.2" sed 's/"n_layer": 2/"n_layer": 3/'
spoilt config.json "more layers" sed 's/"n_layer": 2/"n_layer": 1/'
spoilt config.json "wpe.weight has shape" sed 's/"n_positions": 128/"n_positions": 256/'
spoilt config.json "tokenizer has 1024 tokens" sed 's/"vocab_size": 1024/"vocab_size": 1000/'
spoilt config.json "num_beams is 4" sed 's/"use_cache": true/"num_beams": 4/'

expect 2 "cannot read missing/config.json" "$lesson" --model missing
expect 2 "beyond the context of 128" "$lesson" --prompt "$(seq -s " " 200)"
expect 2 "beyond the context of 128" "$lesson" --tokens 128
expect 2 "not UTF-8 at byte 3" "$lesson" --prompt $'caf\xe9'
expect 2 "temperature -1" "$lesson" --temperature -1
rm -rf model && cp -r "$tiny" model
expect 2 "would overwrite" "$lesson" --model model --logits model/../model/model.safetensors
diff -r "$tiny" model || exit 1

good=("$lesson" --model model --prompt "And the king said unto")
"${good[@]}" --plain --tokens 1 >/dev/null 2>&1
(($? != 77)) || exit 0
expect 0 "said unto the king of Israel" "${good[@]}" --plain --tokens 4 --logits logits.f32
(($(wc -c <logits.f32) == 4 * 1024 * 4)) || exit 1
expect 0 "0 failed" "${good[@]}" --tokens 3 --temperature 1 --seed 5
