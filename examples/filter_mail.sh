#!/bin/sh
# File the message on standard input under FOLDER/spam or FOLDER/inbox, and print which.
#
#     sh examples/filter_mail.sh mail.db FOLDER < message.eml
set -eu
index=${1:?give the index} folder=${2:?give the folder to deliver to}

mkdir -p "$folder/inbox" "$folder/spam"
message=$(mktemp "$folder/XXXXXXXXXX")
cat > "$message"

# When textcat is unsure, or fails, the label is empty: no mail is lost to a doubt.
label=$(textcat classify "$index" --input - --format eml --min-confidence 0.7 < "$message" | cut -f1)
case $label in
    spam) box=spam ;;
    *) box=inbox ;;
esac
mv "$message" "$folder/$box/${message##*/}.eml"
echo "$box"
