; The Windows installer. build_windows.py gives it VERSION, WORK (the build's folder) and SETUP (the file to write).
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32 ; so that the second program, which is nearly a copy of the first, takes no room

!include MUI2.nsh
!include FileFunc.nsh
!include WinVer.nsh
!include x64.nsh

!define PROGRAM "$INSTDIR\NN Studio.exe"
!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\NNStudio"
!define SUFFIX "Software\Classes\.nnstudio"
!define TYPE "NNStudio.Project"

Name "NN Studio"
OutFile "${SETUP}"
BrandingText "NN Studio ${VERSION}"
InstallDir "$LOCALAPPDATA\Programs\NN Studio"
InstallDirRegKey HKCU "${LISTED}" InstallLocation
AllowSkipFiles off

!define MUI_ICON "${WORK}/icons/nnstudio.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${WORK}/icons/side.bmp"
!define MUI_WELCOMEPAGE_TEXT "$(Welcome)"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_FINISHPAGE_TEXT "$(Installed)"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(WhatStays)"
!insertmacro MUI_PAGE_WELCOME
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE CheckFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES

; Windows' own language picks between them.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

!macro Sentence name english chinese
    LangString ${name} ${LANG_ENGLISH} "${english}"
    LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
!macroend
!insertmacro Sentence Welcome \
    "This installs NN Studio ${VERSION} for you alone. It needs no administrator.$\n$\nIf NN Studio is already installed, it is replaced. Your projects, settings and plugins stay as they are." \
    "即将为当前用户安装 NN Studio ${VERSION}，无需管理员权限。$\n$\n如果已经装有 NN Studio，将直接替换。您的项目、设置和插件保持不变。"
!insertmacro Sentence Installed \
    "NN Studio is in your Start menu. Double-click a .nnstudio project to open it." \
    "NN Studio 已添加到“开始”菜单。双击 .nnstudio 项目文件即可打开。"
!insertmacro Sentence WhatStays \
    "NN Studio will be removed from this folder. Your projects, settings and plugins stay." \
    "将从此文件夹中移除 NN Studio。您的项目、设置和插件会保留。"
!insertmacro Sentence Running \
    "NN Studio is running. Save your work and close it, then try again." \
    "NN Studio 正在运行。请保存工作并将其关闭，然后重试。"
!insertmacro Sentence Unwritable \
    "You cannot write in this folder. Choose one of your own, such as the one that was suggested." \
    "您没有此文件夹的写入权限。请选择您自己的文件夹，例如默认文件夹。"
!insertmacro Sentence TooOld \
    "NN Studio needs 64-bit Windows 10 or later." \
    "NN Studio 需要 64 位 Windows 10 或更高版本。"
!insertmacro Sentence Project "NN Studio project" "NN Studio 项目"

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName "NN Studio"
VIAddVersionKey /LANG=0 ProductVersion "${VERSION}"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 FileDescription "NN Studio Setup"
VIAddVersionKey /LANG=0 LegalCopyright ""

; A program that is running cannot be opened for writing. Nothing is touched until it has been closed.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(Running)" /SD IDCANCEL IDRETRY`
            SetErrorLevel 2
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro WaitUntilAllClosed folder
    !insertmacro WaitUntilClosed "${folder}\NN Studio.exe"
    !insertmacro WaitUntilClosed "${folder}\nnstudio.exe"
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
    ${OrIfNot} ${RunningX64}
        MessageBox MB_ICONSTOP "$(TooOld)" /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Function CheckFolder
    ClearErrors
    CreateDirectory "$INSTDIR"
    GetTempFileName $0 "$INSTDIR"
    ${If} ${Errors}
        MessageBox MB_ICONEXCLAMATION "$(Unwritable)" /SD IDOK
        Abort
    ${EndIf}
    Delete $0
FunctionEnd

Section
    Call CheckFolder ; a silent install shows no pages
    ; Only the old version's uninstaller knows its files, and any that stayed would be loaded with the new ones.
    ReadRegStr $1 HKCU "${LISTED}" InstallLocation
    ${If} $1 != ""
    ${AndIf} ${FileExists} "$1\Uninstall.exe"
        !insertmacro WaitUntilAllClosed $1
        ExecWait '"$1\Uninstall.exe" /S _?=$1'
        Delete "$1\Uninstall.exe"
        RMDir $1
    ${EndIf}

    SetOutPath "$INSTDIR"
    ; First, so that an install that is cut short can be removed.
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    WriteRegStr HKCU "${LISTED}" DisplayName "NN Studio"
    WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTED}" DisplayIcon "${PROGRAM}"
    WriteRegStr HKCU "${LISTED}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegStr HKCU "${LISTED}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTED}" NoModify 1
    WriteRegDWORD HKCU "${LISTED}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${LISTED}" EstimatedSize $0

    File /r "${WORK}/nnstudio/*"

    SetOutPath "$DOCUMENTS" ; the folder that the shortcut starts in
    CreateShortcut "$SMPROGRAMS\NN Studio.lnk" "${PROGRAM}"
    WriteRegStr HKCU "${SUFFIX}" "" "${TYPE}"
    WriteRegStr HKCU "Software\Classes\${TYPE}" "" "$(Project)"
    WriteRegStr HKCU "Software\Classes\${TYPE}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr HKCU "Software\Classes\${TYPE}\shell\open\command" "" '"${PROGRAM}" "%1"'
    ${RefreshShellIcons}
SectionEnd

Section Uninstall
    !insertmacro WaitUntilAllClosed $INSTDIR
    !include "${WORK}/removals.nsh"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\NN Studio.lnk"
    ReadRegStr $0 HKCU "${SUFFIX}" ""
    ${If} $0 == "${TYPE}"
        DeleteRegValue HKCU "${SUFFIX}" ""
        DeleteRegKey /ifempty HKCU "${SUFFIX}"
    ${EndIf}
    DeleteRegKey HKCU "Software\Classes\${TYPE}"
    DeleteRegKey HKCU "${LISTED}"
    ${RefreshShellIcons}
SectionEnd
